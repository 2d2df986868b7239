"""The registry of shapes. To add one, subclass `Shape` in a file and list it here.

This module imports no NumPy, so that ``--help`` can quote it at no cost.
"""

POLYNOMIAL = "polynomial"

# The polynomial's rivals and companions, and the module and class of each.
SHAPES = {
    "log_x": "log_x.LogX",
    "smooth": "smooth.Smooth",
    "cycle": "cycle.Cycle",
    "step": "step.Steps",
}
