"""The public names. The commands call these, so a notebook gets the same numbers."""

from polyev.api.commands import calibrate, evidence, loglik, predictive, report
from polyev.api.fitting import dataset, fit
from polyev.api.notebook import Fit, Prediction
from polyev.api.outputs import export, figure, to_dict
from polyev.base.errors import DataError, OptionError, PolyevError
from polyev.data.dataset import Dataset
from polyev.fitted import Slope
from polyev.readers.load import load, load_series
from polyev.results.calibration import Calibration
from polyev.results.evidence import Evidence
from polyev.results.loglik import Loglik
from polyev.results.predictive import Predictive
from polyev.results.report import Report
from polyev.views.report.folder import write_report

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
