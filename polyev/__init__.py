"""Which polynomial degree do your data support, if any, and what do they predict?

>>> import polyev
>>> data = polyev.dataset([0, 1, 2, 3, 4, 5], [1.1, 2.9, 5.2, 6.8, 9.1, 11.0])
>>> polyev.evidence(data).best_degree
1

Coefficients run from the constant up, and logs are natural.
"""

from importlib import import_module
from typing import TYPE_CHECKING

__version__ = "0.3.0"

if TYPE_CHECKING:
    from polyev.api import *  # noqa: F403
else:

    def __getattr__(name: str) -> object:
        # The API loads on first use, so that `polyev --help` does not wait for NumPy.
        api = import_module("polyev.api")
        if name not in ("__all__", *api.__all__):
            raise AttributeError(f"module 'polyev' has no attribute {name!r}")
        return getattr(api, name)

    def __dir__() -> list[str]:
        return [*__getattr__("__all__"), "__version__"]
