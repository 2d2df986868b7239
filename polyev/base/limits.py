"""Defaults and limits. This module imports nothing, so that ``--help`` can quote it at no cost."""

MAX_DEGREE = 30
MAX_DRAWS = 10**9
MAX_GRID = 10**6
MAX_ROWS = 10**8
MAX_CURVES = 1000
MAX_CURVE_VALUES = 10 * MAX_GRID

# Sums of squares of y, in units of the noise, must stay inside the range of a float.
MAX_MAGNITUDE = 1e70

EXERCISE_SIGMA = 5.0
LEVEL = 0.95
CURVES = 10
LANGUAGES = ("c", "python", "excel")
TIME_UNITS = ("years", "days", "hours", "seconds")
