import ast
from pathlib import Path

import pytest

import geoglot

PACKAGE = Path(geoglot.__file__).parent
ORDER = ["earth", "posts", "models", "pipeline", "beam_jobs", "tfx_config", "reports", "cli"]


def imported_by(folder):
    for file in (PACKAGE / folder).rglob("*.py"):
        for node in ast.walk(ast.parse(file.read_text(encoding="utf-8"))):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom):
                yield node.module


@pytest.mark.parametrize("folder", ORDER[:-1])
def test_imports_point_one_way(folder):
    barred = [f"geoglot.{later}" for later in ORDER[ORDER.index(folder) + 1 :]]
    if folder in ("earth", "posts"):
        barred += ["tensorflow", "keras", "apache_beam"]
    imported = set(imported_by(folder))
    assert imported
    assert not {name for name in imported if name.startswith(tuple(barred))}
