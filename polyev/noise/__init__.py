"""The registry of kinds of noise. To add one, subclass `NoiseKind` in a file and list it here.

This module imports no NumPy, so that ``--help`` can quote it at no cost.
"""

from functools import cache
from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from polyev.noise.base import NoiseKind

PLAIN, AUTO = "plain", "auto"

# Each kind's name, and its module and class.
KINDS = {
    PLAIN: "plain.Plain",
    "growing": "growing.Growing",
    "serial": "serial.Serial",
    "replicates": "replicates.Replicates",
    "strays": "strays.Strays",
    "scatter": "scatter.Scatter",
    "1/x": "prescribed.OverX",
    "1/x2": "prescribed.OverXSquared",
}


@cache
def load_kind(name: str) -> "type[NoiseKind]":
    """The class of a kind of noise."""
    module, _, class_name = KINDS[name].rpartition(".")
    kind: type[NoiseKind] = getattr(import_module(f"{__name__}.{module}"), class_name)
    return kind
