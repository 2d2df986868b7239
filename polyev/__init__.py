"""Which polynomial degree do your data support, and what does it predict?

>>> import polyev
>>> data = polyev.dataset([0, 1, 2, 3, 4, 5], [1.1, 2.9, 5.2, 6.8, 9.1, 11.0])
>>> polyev.evidence(data).best_degree
1

Coefficients run from the constant up, and logs are natural.
"""

from typing import TYPE_CHECKING

__version__ = "0.1.0"

__all__ = [
    "DataError",
    "Dataset",
    "Evidence",
    "Loglik",
    "OptionError",
    "PolyevError",
    "Predictive",
    "Report",
    "dataset",
    "evidence",
    "figure",
    "load",
    "loglik",
    "predictive",
    "report",
    "to_dict",
    "write_report",
]

if TYPE_CHECKING:
    from polyev.api import *
else:

    def __getattr__(name: str) -> object:
        # The API loads on first use, so that `polyev --help` does not wait for NumPy.
        if name not in __all__:
            raise AttributeError(f"module 'polyev' has no attribute {name!r}")
        from polyev import api

        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
