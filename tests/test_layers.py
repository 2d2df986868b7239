"""Imports run one way, the maths knows nothing of screens, and no folder is crowded."""

import ast

import pytest
from conftest import ROOT

SOURCE = ROOT / "polyev"
LAYERS = [
    "base",
    "data",
    "numerics",
    "priors",
    "terms",
    "noise",
    "shapes",
    "algebra",
    "inference",
    "prediction",
    "fitted",
    "checks",
    "results",
    "readers",
    "views",
    "api",
    "cli",
]
FIRST_USER = {"rich": "views", "matplotlib": "views", "click": "cli"}


def imports(layer):
    for path in [*SOURCE.glob(f"{layer}.py"), *SOURCE.glob(f"{layer}/**/*.py")]:
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name.split(".") for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield from ([*node.module.split("."), alias.name] for alias in node.names)


@pytest.mark.parametrize("layer", LAYERS)
def test_a_layer_imports_only_from_those_before_it(layer):
    used = {name[1] if name[0] == "polyev" else FIRST_USER.get(name[0]) for name in imports(layer)}
    assert used
    assert not used & set(LAYERS[LAYERS.index(layer) + 1 :])


def test_every_module_has_a_layer():
    assert {path.stem for path in SOURCE.iterdir() if "__" not in path.name} == {*LAYERS, "py"}


def test_no_folder_has_much_over_a_dozen_files():
    folders = {path.parent for top in ("polyev", "tests") for path in (ROOT / top).rglob("*.py")}
    assert max(len(list(folder.glob("*.py"))) for folder in folders) <= 13
