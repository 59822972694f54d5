"""What every kind of site becomes: convex pieces, since MuJoCo collides only with those. They are kept in a cache."""

import contextlib
import hashlib
import zipfile
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from go2_deploy.base import resources, writing
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import Go2Error

_CACHE_FORMAT = b"2"
"""Raise it whenever a file would give other pieces."""
_SIGNS = np.array([(x, y, z) for x in (-1, 1) for y in (-1, 1) for z in (-1, 1)])


class Piece(NamedTuple):
    points: Floats
    """A box has its centre and its three half edges here. Any other piece has its corners."""
    is_box: bool

    def corners(self) -> Floats:
        return self.points[0] + _SIGNS @ self.points[1:] if self.is_box else self.points

    def moved(self, pose: Floats) -> "Piece":
        """By a rigid transform of 4 x 4."""
        points = self.points @ pose[:3, :3].T
        points[: 1 if self.is_box else None] += pose[:3, 3]
        return Piece(points, self.is_box)


@dataclass(frozen=True)
class Shapes:
    pieces: list[Piece]
    bounds_m: Floats
    """The least and the greatest corner of the surfaces. A piece may reach further, behind its surface."""
    warnings: list[str] = field(default_factory=list)
    from_points: bool = False
    """Then the site has its own ground, wherever that was seen."""


def bounds_of(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)])


def cached(key: Iterable[bytes], make: Callable[[], Shapes]) -> Shapes:
    """`key` is all that the result depends on."""
    digest = hashlib.sha256(_CACHE_FORMAT)
    for part in key:
        digest.update(part)
    path = resources.cache_folder() / "pieces" / f"{digest.hexdigest()}.npz"
    with contextlib.suppress(OSError, ValueError, KeyError, EOFError, zipfile.BadZipFile), np.load(path) as kept:
        pieces = list(map(Piece, np.split(kept["points"], kept["ends"][:-1]), kept["boxes"].tolist()))
        return Shapes(pieces, kept["bounds_m"], kept["warnings"].tolist(), bool(kept["from_points"]))
    shapes = make()
    if shapes.pieces:
        with contextlib.suppress(OSError, Go2Error):  # a cache that cannot be written only costs time
            path.parent.mkdir(parents=True, exist_ok=True)
            with writing.replacing(path) as partial, partial.open("wb") as file:
                np.savez(
                    file,
                    points=np.vstack([piece.points for piece in shapes.pieces]),
                    ends=np.cumsum([len(piece.points) for piece in shapes.pieces]),
                    boxes=[piece.is_box for piece in shapes.pieces],
                    bounds_m=shapes.bounds_m,
                    warnings=np.array(shapes.warnings, str),
                    from_points=shapes.from_points,
                )
    return shapes
