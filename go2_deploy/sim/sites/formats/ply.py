"""PLY. trimesh cannot read a binary one whose faces differ in their number of corners, as Blender's do."""

import re
from dataclasses import dataclass, field
from io import BytesIO
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from go2_deploy.sim.sites.formats.mesh import Mesh, require_few, triangles_of
from go2_deploy.sim.sites.formats.text import plain

_ORDERS = {"ascii": "=", "binary_little_endian": "<", "binary_big_endian": ">"}
_OLD_TYPES = {"char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4", "float": "f4"}
_TYPE = r"(u?(char|short|int|int8|int16|int32|int64)|float(32|64)?|double)"
_KINDS = re.compile(rf"(list {_TYPE} )?{_TYPE}")
_COUNT = " count"
_CUT_SHORT = "it ends before the last of its data"
_Columns = dict[str, NDArray[Any]]
"""By property. A list has all its items in a row, and their numbers under its name with `_COUNT`."""


@dataclass
class _Element:
    name: str
    rows: int
    types: dict[str, np.dtype[Any]] = field(default_factory=dict)

    def is_list(self, name: str) -> bool:
        return name + _COUNT in self.types


def _header(text: bytes) -> tuple[str, list[_Element]]:
    order = ""
    elements: list[_Element] = []
    for line in plain(text).decode(errors="replace").splitlines():
        match line.split():
            case ["format", form, *_] if form in _ORDERS:
                order = _ORDERS[form]
            case ["element", name, rows] if rows.isdecimal():
                require_few(int(rows), "points" if name == "vertex" else f"{name}s")
                elements.append(_Element(name, int(rows)))
            case ["property", *kinds, name] if elements and order and _KINDS.fullmatch(" ".join(kinds)):
                types = [
                    np.dtype(order + np.dtype(_OLD_TYPES.get(kind, kind)).char) for kind in kinds if kind != "list"
                ]
                elements[-1].types.update(zip([name + _COUNT, name][-len(types) :], types, strict=True))
            case ["format" | "element" | "property", *_]:
                raise ValueError(f"the line '{line[:80]}' is not valid")
    return order, elements


def _from_text(lines: BytesIO, element: _Element) -> _Columns:
    rows = list(islice(filter(bytes.strip, lines), element.rows))
    if len(rows) < element.rows:
        raise ValueError(_CUT_SHORT)
    if not any(map(element.is_list, element.types)):
        return dict(zip(element.types, np.loadtxt(rows, ndmin=2).T, strict=True))
    values = np.loadtxt([b" ".join(rows).replace(b"\n", b" ")], ndmin=1)
    widths = np.array([len(row.split()) for row in rows])
    at = np.cumsum(widths) - widths
    columns: _Columns = {}
    for name in element.types:
        counts = columns[name + _COUNT].astype(int) if element.is_list(name) else np.ones(len(rows), int)
        if ((counts < 0) | (at + counts > np.cumsum(widths))).any():
            raise ValueError(f"a line of its {element.name}s has too few numbers")
        columns[name] = values[np.repeat(at - np.cumsum(counts) + counts, counts) + np.arange(counts.sum())]
        at += counts
    return columns


def _taken(file: BytesIO, size: int) -> bytes:
    data = file.read(max(size, 0))
    if len(data) != size:
        raise ValueError(_CUT_SHORT)
    return data


def _row_by_row(file: BytesIO, element: _Element, rows: int) -> _Columns:
    data = {name: bytearray() for name in element.types}
    steps = [(data[name], kind, element.is_list(name)) for name, kind in element.types.items()]
    before = b""
    for _ in range(rows):
        for column, kind, is_list in steps:
            count = int.from_bytes(before, "big" if kind.str[0] == ">" else "little") if is_list else 1
            before = _taken(file, count * kind.itemsize)
            column.extend(before)
    return {name: np.frombuffer(data[name], kind) for name, kind in element.types.items()}


def _from_binary(file: BytesIO, element: _Element) -> _Columns:
    """At once, if every row is laid out as the first is."""
    start = file.tell()
    first = _row_by_row(file, element, 1)
    layout = np.dtype([(name, kind, first[name].shape) for name, kind in element.types.items()])
    file.seek(start)
    data = file.read(element.rows * layout.itemsize)
    table = np.frombuffer(data, layout, len(data) // layout.itemsize)
    alike = all((table[name] == first[name]).all() for name in element.types if name.endswith(_COUNT))
    if alike and len(table) == element.rows:
        return {name: table[name].reshape(-1) for name in element.types}
    if not any(map(element.is_list, element.types)):
        raise ValueError(_CUT_SHORT)
    file.seek(start)
    return _row_by_row(file, element, element.rows)


def read(raw: bytes) -> Mesh:
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = plain(raw)
    end = re.search(rb"[\r\n][ \t]*end_header[ \t]*(\r\n|\r|\n)", raw)
    if not end:
        raise ValueError("it has no PLY header")
    order, elements = _header(raw[: end.start()])
    is_text = order == _ORDERS["ascii"]
    file = BytesIO(plain(raw[end.end() :]) if is_text else raw[end.end() :])
    found = {each.name: (_from_text if is_text else _from_binary)(file, each) for each in elements if each.rows}
    if "tristrips" in found:
        raise ValueError("it has strips of triangles. Export it with faces")
    if not {"x", "y", "z"} <= found.get("vertex", {}).keys():
        raise ValueError("it has no vertices with x, y and z")
    points = np.column_stack([found["vertex"][axis] for axis in "xyz"]).astype(float)
    if "face" not in found:
        return Mesh(points)
    name = "vertex_indices" if "vertex_indices" in found["face"] else "vertex_index"
    if name + _COUNT not in found["face"]:
        raise ValueError("its faces have no list of vertex_indices")
    return Mesh(points, triangles_of(points, found["face"][name].astype(int), found["face"][name + _COUNT].astype(int)))
