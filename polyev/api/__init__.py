"""The public names. The commands call these, so a notebook gets the same numbers."""

from importlib import import_module
from typing import TYPE_CHECKING

from polyev.api.commands import calibrate, evidence, loglik, predictive, report
from polyev.api.fitting import dataset, fit
from polyev.api.notebook import Fit, Prediction
from polyev.api.outputs import export, figure, to_dict, write_report
from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.data.dataset import Dataset
from polyev.fitted import Slope
from polyev.readers.load import load, load_series

if TYPE_CHECKING:
    from polyev.results.calibration import Calibration
    from polyev.results.evidence import Evidence
    from polyev.results.loglik import Loglik
    from polyev.results.predictive import Predictive
    from polyev.results.report import Report
else:

    def __getattr__(name: str) -> type:
        # Each result loads on first use, so that a command does not wait for the others'.
        if name not in __all__:
            raise AttributeError(f"module 'polyev.api' has no attribute {name!r}")
        return getattr(import_module(f"polyev.results.{name.lower()}"), name)


__all__ = [
    "Calibration",
    "DataError",
    "Dataset",
    "Evidence",
    "Fit",
    "Loglik",
    "OptionError",
    "PolyevError",
    "Prediction",
    "Predictive",
    "Report",
    "Slope",
    "calibrate",
    "dataset",
    "evidence",
    "export",
    "figure",
    "fit",
    "load",
    "load_series",
    "loglik",
    "predictive",
    "report",
    "to_dict",
    "write_report",
]
