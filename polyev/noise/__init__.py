"""The registry of kinds of noise. To add one, subclass `NoiseKind` in a file and list it here.

This module imports no NumPy, so that ``--help`` can quote it at no cost.
"""

KINDS = {"plain": "plain.Plain"}
