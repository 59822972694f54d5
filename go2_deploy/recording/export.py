"""Writes a recording's signals as NumPy arrays, or as a table."""

import csv
import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np

from go2_deploy.base import writing
from go2_deploy.errors import InputError
from go2_deploy.recording.signals import Array, Signals

_ROWS_AT_ONCE = 1000


def _write_npz(run: Signals, chosen: list[str], path: Path) -> None:
    about = {
        "format": np.array(1),
        "units": np.array(json.dumps({name: run.unit(name) for name in chosen})),
        "columns": np.array(json.dumps({name: run.columns(name) for name in chosen})),
    }
    with path.open("wb") as file:
        np.savez_compressed(file, **{name: run[name] for name in chosen}, **about)  # type: ignore[arg-type]


def _headings(run: Signals, name: str) -> list[str]:
    labels = [f"{name}.{column}" for column in run.columns(name)] or [name]
    units = run.unit(name).split(", ")
    units *= len(labels) // len(units)
    return [label + f" [{unit}]" * bool(unit) for label, unit in zip(labels, units, strict=True)]


def _cells(block: Array) -> Array:
    """A policy's name is the user's own, so it may hold a comma or a quote."""
    cells = block.astype(object)
    for text in np.unique(block).tolist() if block.dtype.kind == "U" else ():
        if set(text) & set(',"\r\n'):
            cells[block == text] = '"' + text.replace('"', '""') + '"'
    return cells


def _write_csv(run: Signals, chosen: list[str], path: Path) -> None:
    rows = len(run["time_s"])
    with path.open("w", newline="", encoding="utf-8") as file:
        table = csv.writer(file)
        table.writerow(heading for name in chosen for heading in _headings(run, name))
        for start in range(0, rows, _ROWS_AT_ONCE):
            blocks = [run[name].reshape(rows, -1)[start : start + _ROWS_AT_ONCE] for name in chosen]
            # Nine digits hold all of a 32-bit float, which is what the robot and the policy give.
            row = ",".join("%.9g" if each.dtype.kind == "f" else "%s" for each in blocks for _ in range(each.shape[1]))
            cells = np.hstack([_cells(each) for each in blocks]).tolist()
            file.writelines(row % tuple(each) + table.dialect.lineterminator for each in cells)


_WRITERS = {".npz": _write_npz, ".csv": _write_csv}


def check_output(path: Path) -> None:
    if path.suffix.lower() not in _WRITERS:
        given = f"'{path.suffix}'" if path.suffix else "a name without a suffix"
        raise InputError(f"{path}: an export ends in .npz or .csv, and {given} is neither")
    if path.exists():
        raise InputError(f"{path}: it exists, and an export never replaces a file. Choose another name.")
    if not path.parent.is_dir():
        raise InputError(f"{path}: its folder does not exist")


def export(run: Signals, path: Path, signals: Sequence[str]) -> list[str]:
    """Returns the names that were written: `time_s`, and then `signals`."""
    check_output(path)
    chosen = list(dict.fromkeys(["time_s", *signals]))
    with writing.replacing(path) as partial:
        _WRITERS[path.suffix.lower()](run, chosen, partial)
    return chosen
