"""The priors. To add one, subclass `Prior`, list it here, and give its width in `limits`."""

from polyev.priors.base import Prior
from polyev.priors.bayes_factors import Cauchy, ZellnerSiow
from polyev.priors.box import Box
from polyev.priors.gaussian import Gaussian

PRIORS: dict[str, type[Prior]] = {
    prior.name: prior for prior in (Cauchy, ZellnerSiow, Gaussian, Box)
}
