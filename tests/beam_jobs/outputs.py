from pathlib import Path

TASK_BYTES = 60_000
"""Cuts the `tweets` fixture into several tasks."""


def contents(folder):
    return {path.name: path.is_file() and path.read_bytes() for path in Path(folder).iterdir()}
