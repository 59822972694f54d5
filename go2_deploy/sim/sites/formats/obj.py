"""Wavefront OBJ. The libraries misread relative indices, or round a survey's coordinates to single precision."""

from array import array
from io import BytesIO

import numpy as np

from go2_deploy.sim.sites.formats.mesh import Mesh, require_few, triangles_of
from go2_deploy.sim.sites.formats.text import plain


def read(raw: bytes, part: str | None = None) -> Mesh:
    """`part` is the name of an object or a group."""
    raw = plain(raw)
    require_few(raw.count(b"\nv "), "points")
    require_few(raw.count(b"\nf "), "faces")
    coordinates = array("d")
    corners = array("q")
    counts = array("q")
    names: dict[bytes, str] = {}
    for line in BytesIO(raw.replace(b"\\\n", b" ")):
        kind, *words = line.partition(b"#")[0].split() or [b""]
        try:
            if kind == b"v":
                coordinates.extend((float(words[0]), float(words[1]), float(words[2])))
            elif kind == b"f" and (part is None or part in names.values()):
                numbers = [int(word.partition(b"/")[0]) for word in words]
                corners.extend([each - 1 if each >= 0 else each + len(coordinates) // 3 for each in numbers])
                counts.append(len(numbers))
        except (ValueError, IndexError, OverflowError):
            raise ValueError(f"the line '{line[:80].decode(errors='replace').strip()}' is not valid") from None
        if kind in (b"o", b"g"):
            names[kind] = b" ".join(words).decode(errors="replace")
        elif kind == b"surf":
            raise ValueError("it has free-form surfaces. Export it as polygons")
    points = np.array(coordinates).reshape(-1, 3)
    return Mesh(points, triangles_of(points, np.array(corners), np.array(counts)))
