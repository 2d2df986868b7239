"""Imports run one way, and the maths knows nothing of screens or files."""

import re

import pytest
from conftest import ROOT

FORBIDDEN = {
    "core": [
        "polyev.readers",
        "polyev.views",
        "polyev.api",
        "polyev.cli",
        "click",
        "rich",
        "matplotlib",
    ],
    "readers": ["polyev.views", "polyev.api", "polyev.cli", "click", "rich", "matplotlib"],
    "views": ["polyev.readers", "polyev.api", "polyev.cli", "click"],
}


@pytest.mark.parametrize("layer", FORBIDDEN)
def test_a_layer_imports_only_from_those_before_it(layer):
    source = "".join(path.read_text() for path in (ROOT / "polyev" / layer).rglob("*.py"))
    imports = re.findall(r"^\s*(?:from|import) ([\w.]+)", source, re.M)
    assert "numpy" in imports
    assert not [name for name in imports if name.startswith(tuple(FORBIDDEN[layer]))]
