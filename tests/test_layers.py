"""Imports point one way, and a name stands for one class."""

import ast
import re
from collections import Counter
from pathlib import Path

import pytest

PACKAGE = Path(__file__).resolve().parent.parent / "verzeta_cli"
# Each may import only those before it.
ORDERS = {
    "": """text errors frozen verbs guarded_files
        shell policy calls system state history config sandbox runner workspace
        approvals gate invocation hosts tools report cli main server_child __main__""",
    "shell": "values quoting globbing effects options files syntax programs trace cmd",
}


def imports_of(file):
    """Those in functions and those for type checking too."""
    for node in ast.walk(ast.parse(file.read_text())):
        if isinstance(node, ast.ImportFrom | ast.Import):
            assert not getattr(node, "level", 0), f"{file} has a relative import"
            prefix = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
            yield from (f"{prefix}{alias.name}" for alias in node.names)


@pytest.mark.parametrize("package", ORDERS)
def test_a_layer_imports_only_those_before_it(package):
    folder, order = PACKAGE / package, ORDERS[package].split()
    prefix = ".".join(folder.relative_to(PACKAGE.parent).parts) + "."
    files = {file: file.relative_to(folder).parts[0].removesuffix(".py") for file in folder.rglob("*.py")}
    assert set(files.values()) - {"__init__"} == set(order)
    upward = [
        f"{file.relative_to(PACKAGE)} imports {name}"
        for file, layer in files.items()
        for name in imports_of(file)
        if name.startswith(prefix) and name.removeprefix(prefix).partition(".")[0] in later_than(layer, order)
    ]
    assert upward == []


def later_than(layer, order):
    return order if layer == "__init__" else order[order.index(layer) + 1 :]


def test_private_modules_of_python_are_imported_in_one_place():
    private = {
        (file.relative_to(PACKAGE).as_posix(), module)
        for file in PACKAGE.rglob("*.py")
        for name in imports_of(file)
        if (module := name.partition(".")[0]).startswith("_") and module != "__future__"
    }
    assert private == {("system/c_modules.py", name) for name in ("_signal", "_socket")}


def test_no_two_classes_share_a_name():
    names = Counter(
        name for file in PACKAGE.rglob("*.py") for name in re.findall(r"(?m)^class (\w+)", file.read_text())
    )
    assert [name for name, count in names.items() if count > 1] == []
