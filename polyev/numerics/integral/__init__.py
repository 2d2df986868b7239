"""The mean of exp(−|gap − slope·u|² / 2) over the cube [−1, 1]^d, in log space.

`propagation` fits a Gaussian to the integrand, `sampler` corrects it by importance sampling, and
`sobol` supplies the points. It holds for a cube far from the peak and for a singular slope.
"""

TOLERANCE = 0.001
