"""Reads a sweep from a table of times, targets and angles."""

import csv
import io
import math
from collections import deque
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from go2_deploy.base import reading
from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification.sweep import Sweep, check
from go2_deploy.robots.go2.joints import JOINTS

MAX_BYTES = 50_000_000
COLUMNS = ("t", *(f"{kind}_{joint.removesuffix('_joint')}" for kind in ("target", "q") for joint in JOINTS))
_KEYS = [name.lower() for name in COLUMNS]
_EXPECTED = "A log needs t, and target_NAME and q_NAME for each joint from FL_hip to RR_calf."
_HEADER_WITHIN_ROWS = 20
_LARGEST_TARGET_RAD = 2 * math.pi


def _rows(path: Path, text: str, delimiter: str) -> Iterator[tuple[int, list[str]]]:
    """Those that are not empty, each with its line's number."""
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"{path}, line {reader.line_num}: not valid CSV: {error}") from None


def _names(cells: list[str]) -> list[str]:
    """NumPy's `savetxt` writes its header as a comment."""
    return cells[1:] if cells[0] == "#" else [cell.lstrip("# ") for cell in cells]


def _find_header(path: Path, text: str) -> tuple[str, int]:
    """The delimiter and the row with which most of the columns are named."""
    candidates = [
        (len({cell.lower() for cell in _names(cells)}.intersection(_KEYS)), delimiter, index)
        for delimiter in ",;\t "
        for index, (_, cells) in enumerate(islice(_rows(path, text, delimiter), _HEADER_WITHIN_ROWS))
    ]
    named, delimiter, index = max(candidates, key=lambda each: each[0], default=(0, "", 0))
    if not named:
        raise InputError(f"{path}: neither a recording, nor a CSV with a header of column names. {_EXPECTED}")
    return delimiter, index


def _positions(place: str, header: list[str]) -> list[int]:
    keys = [name.lower() for name in header]
    missing = [name for name in COLUMNS if name.lower() not in keys]
    if missing:
        raise InputError(f"{place}: missing column{'s' * (len(missing) > 1)} {', '.join(missing)}. {_EXPECTED}")
    repeated = [name for name in COLUMNS if keys.count(name.lower()) > 1]
    if repeated:
        raise InputError(f"{place}: the column {repeated[0]} is repeated")
    return [keys.index(key) for key in _KEYS]


def _number(cell: str, column: str, place: str, decimal_mark: str) -> float:
    try:
        value = float(cell.replace(decimal_mark, "."))
        if math.isfinite(value):
            return value
    except ValueError:
        pass
    raise InputError(f"{place}: {column} is " + (f"{cell[:40]!r}, not a finite number" if cell else "empty"))


def _is_cut(text: str, last: list[str], before: list[str]) -> bool:
    """A writer that is stopped ends in mid-number. Many whole files lack the last line's end too."""
    return not text[-1].isspace() and len(last[-1].lstrip("-")) < len(before[-1].lstrip("-"))


def read_csv(path: Path, kp: float, kd: float) -> Sweep:
    text = reading.read_text(path, MAX_BYTES)
    delimiter, titles = _find_header(path, text)
    rows = islice(_rows(path, text, delimiter), titles, None)
    header_line, cells = next(rows)
    header = _names(cells)
    positions = _positions(f"{path}, line {header_line}", header)
    decimal_mark = "." if delimiter == "," else ","

    lines = []
    values = []
    latest = deque[list[str]](maxlen=2)
    for line, cells in rows:
        if cells[0].startswith("#") and len(cells) != len(header):  # a comment, such as `savetxt`'s footer
            continue
        place = f"{path}, line {line}"
        if len(cells) <= max(positions) or any(cells[len(header) :]):
            raise InputError(f"{place}: {len(cells)} values, where the header has {len(header)} columns")
        lines.append(line)
        latest.append(cells)
        values.append([_number(cells[i], header[i], place, decimal_mark) for i in positions])
    is_cut = len(latest) == 2 and _is_cut(text, latest[1], latest[0])
    if is_cut:
        values.pop()
    table = np.array(values).reshape(-1, len(COLUMNS))
    time_s = table[:, 0]
    (target_rad, angle_rad) = np.hsplit(table[:, 1:], 2)

    for row, joint in np.argwhere(np.abs(target_rad) > _LARGEST_TARGET_RAD)[:1]:
        raise InputError(
            f"{path}, line {lines[row]}: {COLUMNS[1 + joint]} is {target_rad[row, joint]:g}. Angles must be in radians."
        )

    ones = np.ones_like(angle_rad)
    sweep = Sweep(path, time_s - time_s[:1], angle_rad, kp * ones, kd * ones, kp * target_rad)
    if titles:
        sweep.notes.append(f"The text above the header, on line {header_line}, was not used.")
    if is_cut:
        sweep.notes.append(f"Line {lines[-1]} was not used, since the file seems to end in the middle of a number.")
    unused = [name for i, name in enumerate(header) if name and i not in positions]
    if unused:
        sweep.notes.append(f"These columns were not used: {', '.join(unused)}.")
    check(sweep, lambda row: f"{path}, line {lines[row]}")
    return sweep
