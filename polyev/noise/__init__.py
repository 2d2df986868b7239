"""The registry of kinds of noise. To add one, subclass `Noise` in a file and list it here.

This module imports no NumPy, so that ``--help`` can quote it at no cost.
"""

PLAIN, AUTO = "plain", "auto"

# The kinds that are weighed, and the module and class of each.
WEIGHED = {
    "growing": "growing.Growing",
    "serial": "serial.Serial",
    "replicates": "replicates.Replicates",
    "strays": "strays.Strays",
    "scatter": "scatter.Scatter",
}
# The weights that laboratory methods prescribe, and the power of x that the variance then follows.
PRESCRIBED = {"1/x": 1, "1/x2": 2}
KINDS = (PLAIN, *WEIGHED, *PRESCRIBED)
