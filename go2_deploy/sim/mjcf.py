"""Reads a user's MJCF, after looking through it for what MuJoCo would take in silence or choke on."""

import codecs
import math
import re
import struct
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from html.parser import HTMLParser
from pathlib import Path

import mujoco
import numpy as np

from go2_deploy.errors import InputError
from go2_deploy.sim import limits
from go2_deploy.sim.sites.references import require_near
from go2_deploy.sim.sites.site import SUFFIXES

_NAMING = re.compile(
    r".*(name|class|file|dir|body|geom|site|joint|tendon|mesh|material|texture|hfield)\d?|model|prefix|target|value"
)
"""The attributes that hold text, in which `nan` is no number."""
_NOT_FINITE = re.compile(r"(?i)(?<!\S)[-+]?(nan(\(\w*\))?|inf(inity)?)(?!\S)")
_UNDECODED = re.compile("[\udc80-\udcff]")
_COUNTED = ("geom", "site", "body")


@dataclass(frozen=True)
class Mjcf:
    spec: mujoco.MjSpec
    options: frozenset[str] = frozenset()
    """The attributes of `<option>` that it states, even at MuJoCo's default."""


@contextmanager
def blaming(path: Path | str) -> Iterator[None]:
    """MuJoCo reports a bad file as one of several errors, with warnings that say the same again."""
    earlier = mujoco.get_mju_user_warning()
    mujoco.set_mju_user_warning(lambda _: None)
    try:
        with warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Attach conflict")  # `physics_options` settles those that matter
            yield
    except (ValueError, RuntimeError, MemoryError, mujoco.FatalError) as error:
        raise InputError(f"{path}: MuJoCo cannot load it. {' '.join(str(error).split())}") from None
    finally:
        mujoco.set_mju_user_warning(earlier)


def _product(*texts: str) -> int:
    """Reads whole numbers only. MuJoCo itself refuses anything else later."""
    return math.prod(int(word) for word in re.findall(r"\d{1,18}", " ".join(texts))[:3])


class _Survey:
    """Of a file and all that it includes."""

    def __init__(self, path: Path) -> None:
        self._main = path
        self._seen = set[Path]()
        self._counts = dict.fromkeys(_COUNTED, 0)
        self._copies = [1]
        self.cells = 0
        self.options = set[str]()
        self._read(path)

    def _read(self, path: Path) -> None:
        raw = path.read_bytes()
        if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
            raise InputError(f"{path}: the file is not UTF-8. Save it as UTF-8.")
        self._seen.add(path.resolve())
        # MuJoCo's parser forgives much that XML forbids, such as `--` in a comment, and so does this one.
        parser = HTMLParser()
        parser.handle_starttag = lambda tag, attrs: self._start(  # type: ignore[method-assign]
            path, parser.getpos()[0], tag, {name: value or "" for name, value in attrs}
        )
        parser.handle_endtag = self._end  # type: ignore[method-assign]
        with suppress(AssertionError):  # its way to give up on a declaration, which is then MuJoCo's to judge
            parser.feed(raw.decode(errors="surrogateescape"))

    def _start(self, path: Path, line: int, tag: str, attributes: dict[str, str]) -> None:
        _check_values(f"{path}, line {line}", tag, attributes)
        if tag == "replicate":
            self._copies.append(self._copies[-1] * _product(attributes.get("count", "")))
        elif tag in _COUNTED:
            self._counts[tag] += self._copies[-1]
        elif tag in ("composite", "flexcomp"):
            self._counts["geom"] += self._copies[-1] * _product(attributes.get("count", ""))
        elif tag == "hfield" and "file" not in attributes:
            self.cells += _product(attributes.get("nrow", ""), attributes.get("ncol", ""))
        elif tag == "option":
            self.options |= attributes.keys()
        elif tag in ("include", "model"):
            places = (each.parent / attributes.get("file", "") for each in (self._main, path))
            other = next(filter(Path.is_file, places), None)
            if other and other.resolve() not in self._seen:
                self._read(other)
        excess = limits.excess(max(*self._counts.values(), self._copies[-1]), self.cells)
        if excess:
            raise InputError(f"{self._main}: {excess}")

    def _end(self, tag: str) -> None:
        if tag == "replicate" and len(self._copies) > 1:
            self._copies.pop()


def _check_values(where: str, tag: str, attributes: dict[str, str]) -> None:
    name = attributes.get("name", "")
    if tag in ("site", "joint", "freejoint") and _UNDECODED.search(name):  # the names that we read
        raise InputError(f"{where}: the file is not UTF-8. Save it as UTF-8.")
    for key, value in attributes.items():
        for found in () if _NAMING.fullmatch(key) else _NOT_FINITE.finditer(value):
            if "nan" in found[0].lower() or not key.endswith("range"):  # an infinite range is one with no limit
                element = f"the {tag} '{name}'" if name else f"a {tag}"
                raise InputError(f"{where}: the {key} of {element} has {found[0]}, which is not a finite number")


def _cells_in(path: Path) -> int:
    """From the header of a PNG, or of MuJoCo's own binary format."""
    with suppress(OSError, struct.error), path.open("rb") as file:
        header = file.read(24)
        return abs(math.prod(struct.unpack_from(*((">II", header, 16) if header[1:4] == b"PNG" else ("<ii", header)))))
    return 0


def _parse(path: Path) -> mujoco.MjSpec:
    if path.suffix == ".xml":
        return mujoco.MjSpec.from_file(str(path))
    # MuJoCo chooses its reader by the suffix, in lower case alone.
    alias = str(path.with_suffix(".xml"))
    files = mujoco.MjVfs()
    files[alias] = path.read_bytes()
    return mujoco.MjSpec.from_file(alias, vfs=files)


def read_mjcf(path: Path) -> Mjcf:
    if not path.is_file():
        raise InputError(f"{path}: {'a folder, not an MJCF file' if path.is_dir() else 'no such file'}")
    if path.suffix.lower() != ".xml":
        raise InputError(
            f"{path}: expected MJCF ending in .xml. A scene may also end in .yaml, or in {', '.join(SUFFIXES)}"
        )
    try:
        survey = _Survey(path)
    except OSError as error:
        raise InputError(f"{error.filename or path}: {error.strerror}") from None
    with blaming(path):
        spec = _parse(path.resolve())
        named = (Path(spec.modelfiledir, spec.meshdir, field.file) for field in spec.hfields if field.file)
        stored = [require_near(file, path) for file in named]  # any picture can pass for a height field
        excess = limits.excess(len(spec.geoms), survey.cells + sum(map(_cells_in, stored)))
        if excess:
            raise InputError(f"{path}: {excess}")
    return Mjcf(spec, frozenset(survey.options))


def require_finite_assets(model: mujoco.MjModel, source: Path | str) -> None:
    """Checks the compiled assets, whose numbers may come from files that only compiling reads."""
    for field in map(model.hfield, range(model.nhfield)):
        if not np.isfinite(field.data).all():
            raise InputError(f"{source}: the height field '{field.name}' has a height that is not a finite number")
    for mesh in map(model.mesh, range(model.nmesh)):
        if not np.isfinite(model.mesh_vert[mesh.vertadr[0] : mesh.vertadr[0] + mesh.vertnum[0]]).all():
            raise InputError(f"{source}: the mesh '{mesh.name}' has a vertex that is not a finite number")
