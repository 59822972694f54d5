"""Finds the models and the meshes that an SDF file names, on this computer. Nothing is downloaded."""

import os
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import unquote, urlsplit
from xml.etree.ElementTree import Element

from go2_deploy.errors import InputError, warn
from go2_deploy.sim import limits
from go2_deploy.sim.sites.formats.text import xml_tree
from go2_deploy.sim.sites.references import own_folders, require_near

_VARIABLES = (
    "GZ_SIM_RESOURCE_PATH",
    "IGN_GAZEBO_RESOURCE_PATH",
    "GAZEBO_MODEL_PATH",
    "GAZEBO_RESOURCE_PATH",
    "SDF_PATH",
)
_FUEL_CACHES = (".gz/fuel", ".ignition/fuel")


def read_xml(path: Path) -> Element:
    try:
        if path.stat().st_size > limits.MAX_SDF_BYTES:
            raise ValueError(f"it is beyond the limit of {limits.MAX_SDF_BYTES:,} bytes")
        return xml_tree(path.read_bytes())
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None


def _listed(variable: str) -> list[Path]:
    return [Path(each) for each in os.environ.get(variable, "").split(os.pathsep) if each]


def _version(text: str) -> list[int]:
    return [int(part) for part in text.split(".") if part.isdecimal()]


def _has_shapes(path: Path) -> bool:
    return any(map(os.path.isfile, (path, path / "model.config", path / "model.sdf")))


class Finder:
    def __init__(self, world: Path) -> None:
        self._world = world
        own = list(own_folders(world))
        self._fuel = [*_listed("GZ_FUEL_CACHE_PATH"), *(Path.home() / cache for cache in _FUEL_CACHES)]
        given = [folder for variable in _VARIABLES for folder in _listed(variable)]
        given += [Path.home() / ".gazebo/models", *(prefix / "share" for prefix in _listed("AMENT_PREFIX_PATH"))]
        self._roots = [*(place for folder in own for place in (folder, folder / "models")), *given]
        self._allowed = [*own, *given, *self._fuel]

    def _in_fuel(self, uri: str) -> Iterator[Path]:
        """An address is `SERVER/VERSION/OWNER/models/NAME`, and may go on with `/REVISION/files/PATH`."""
        address = urlsplit(uri)
        parts = unquote(address.path).strip("/").split("/")[1:]
        if len(parts) < 3:
            return
        for cache in self._fuel:
            revisions = (cache / address.netloc / "/".join(parts[:3]).lower()).glob("[0-9]*")
            for revision in sorted(revisions, key=lambda each: _version(each.name), reverse=True):
                if parts[3:4] in ([], ["tip"], [revision.name]):
                    yield revision.joinpath(*parts[5:])
        yield from (root.joinpath(parts[2], *parts[5:]) for root in self._roots)

    def _candidates(self, uri: str, naming: Path) -> Iterator[Path]:
        scheme, _, rest = uri.replace("\\", "/").rpartition("://")
        if scheme in ("http", "https"):
            yield from self._in_fuel(uri)
            return
        if scheme in ("", "file"):
            yield naming.parent / rest
        yield from (root / rest for root in self._roots)

    def _moved(self, uri: str, naming: Path) -> Iterator[Path]:
        """An address may be a path on another computer, or begin with a folder that a download has renamed."""
        parts = [part for part in uri.replace("\\", "/").rpartition("://")[2].split("/") if part]
        for first in range(1, len(parts)):
            yield from (folder.joinpath(*parts[first:]) for folder in own_folders(naming))

    def find(self, uri: str, naming: Path) -> Path | None:
        """`naming` is the file that has the address."""
        found = next(filter(os.path.exists, self._candidates(uri, naming)), None)
        if not found:
            found = next(filter(_has_shapes, self._moved(uri, naming)), None)
            if found:
                warn(f"{naming}: there is nothing at {uri}, so this takes {found}.")
        return found and require_near(found, self._world, self._allowed)

    def model_file(self, found: Path) -> Path:
        """A model's folder says which of its files is for the newest SDF."""
        if not found.is_dir():
            return found
        config = found / "model.config"
        entries = read_xml(config).findall("sdf") if config.is_file() else []
        newest = max(entries, key=lambda entry: _version(entry.get("version", "")), default=None)
        name = "model.sdf" if newest is None else (newest.text or "").strip()
        return require_near(found / name, self._world, self._allowed)
