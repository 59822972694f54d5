"""Follows a world's includes, nested models and frames, to the place of each collision."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeGuard
from urllib.parse import unquote
from xml.etree.ElementTree import Element

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.sim import limits
from go2_deploy.sim.sites.formats.text import xml_tree
from go2_deploy.sim.sites.gazebo.finding import Finder, read_xml
from go2_deploy.sim.sites.gazebo.values import is_true, numbers, own_pose, text

_DEEPEST = 20
_GROUND = (
    b"<sdf><model><static>1</static><link><collision><geometry><plane/></geometry></collision></link></model></sdf>"
)
_BUILT_IN = {"ground_plane": _GROUND, "sun": b"<sdf><light/></sdf>"}
"""These come with Gazebo itself."""
_LEFT_OUT = ("actor", "population")


@dataclass(frozen=True)
class Collision:
    model: str
    """The name of the outermost one."""
    shapes: list[Element]
    """There is one, except that several polylines make one outline."""
    pose: Floats
    file: Path
    scale: Floats
    """Gazebo Classic saves a model that was resized with its old shapes and a scale."""

    @property
    def geometry(self) -> Element:
        return self.shapes[0]


@dataclass
class _Scope:
    """A world or a model."""

    element: Element
    file: Path
    name: str = ""
    placer: Element | None = None
    """The element whose pose places it: an include, or its own."""
    is_static: bool = False
    models: list["_Scope"] = field(default_factory=list)

    def frame(self, name: str, depth: int = 0) -> Floats:
        """In the scope's own frame."""
        if name in ("", "__model__", "world"):
            return np.eye(4)
        if depth > _DEEPEST:
            raise ValueError(f"the pose of '{name}' is relative to itself")
        outer, _, inner = name.partition("::")
        for model in self.models:
            if model.name == outer:
                return self.place_of(model, depth + 1) @ model.frame(inner, depth + 1)
        for element in self.element:
            if element.tag in ("link", "frame", "joint") and element.get("name") == name:
                usual = text(element, "child") if element.tag == "joint" else element.get("attached_to", "")
                return self.pose_of(element, self.frame(usual, depth + 1) if not _frame_of(element) else None, depth)
        raise ValueError(f"a pose is relative to '{name}', and there is no such frame")

    def pose_of(self, element: Element, usual: Floats | None = None, depth: int = 0) -> Floats:
        named = _frame_of(element)
        base = self.frame(named, depth + 1) if named or usual is None else usual
        return base @ own_pose(element)

    def place_of(self, model: "_Scope", depth: int = 0) -> Floats:
        placer = model.element if model.placer is None else model.placer
        anchor = text(placer, "placement_frame") or model.element.get("placement_frame", "")
        return self.pose_of(placer, depth=depth) @ np.linalg.inv(model.frame(anchor, depth + 1))


def _frame_of(element: Element) -> str:
    pose = element.find("pose")
    return "" if pose is None else pose.get("relative_to", "")


@contextmanager
def blaming(file: Path, name: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        where = f", in the model '{name}'" if name else ""
        raise InputError(f"{file}{where}: {error}") from None


class World:
    def __init__(self, path: Path) -> None:
        self.finder = Finder(path)
        self.missing: list[str] = []
        self.left_out: list[str] = []
        self.movable: list[str] = []
        self._path = path
        self._documents: dict[Path, Element] = {}
        self._count = 0
        root = read_xml(path)
        worlds = root.findall("world")
        if root.tag not in ("sdf", "gazebo") or len(worlds) > 1:
            raise InputError(f"{path}: expected <sdf> with one world or model in it")
        self._top = self._expanded(_Scope(worlds[0] if worlds else root, path), 0)

    def _included(self, include: Element, outer: _Scope) -> _Scope | None:
        uri = text(include, "uri")
        found = self.finder.find(uri, outer.file) if uri else None
        usual = unquote(uri).rstrip("/").rpartition("/")[2].lower().replace(" ", "_")
        if found:
            file = self.finder.model_file(found)
            if file not in self._documents:
                self._documents[file] = read_xml(file)
            root = self._documents[file]
        elif usual in _BUILT_IN:
            file = outer.file
            root = xml_tree(_BUILT_IN[usual])
        else:
            self.missing.append(uri or "an <include> with no <uri>")
            return None
        model = root.find("model")
        if model is None:
            if root.find("light") is None:
                self.left_out.append(uri)
            return None
        name = text(include, "name") or model.get("name", usual)
        is_static = is_true(text(include, "static") or text(model, "static"))
        return _Scope(model, file, name, None if include.find("pose") is None else include, is_static)

    def _expanded(self, scope: _Scope, depth: int) -> _Scope:
        if depth > _DEEPEST:
            raise InputError(f"{scope.file}: its models are nested over {_DEEPEST} deep. Does it include itself?")
        for child in scope.element:
            self._count += child.tag in ("model", "include")
            if self._count > limits.MAX_GEOMS:
                raise InputError(f"{self._path}: it is beyond the limit of {limits.MAX_GEOMS:,} models")
            if child.tag in _LEFT_OUT:
                self.left_out.append(f"the {child.tag} '{child.get('name', '')}'")
            elif child.tag == "model":
                inner = _Scope(child, scope.file, child.get("name", ""), None, is_true(text(child, "static")))
                scope.models.append(self._expanded(inner, depth + 1))
            elif child.tag == "include" and (included := self._included(child, scope)):
                scope.models.append(self._expanded(included, depth + 1))
        return scope

    def _inside(self, outer: _Scope, pose: Floats, state: Element | None, owner: str) -> Iterator[Collision]:
        for model in outer.models:
            saved = _named(state, "model", model.name)
            with blaming(outer.file, model.name):
                # A saved state has everything where it was last, in the world's frame.
                place = own_pose(saved) if _has_pose(saved) else pose @ outer.place_of(model)
                scale = np.ones(3) if saved is None else numbers(saved, "scale", 1, 1, 1)
            model.is_static |= outer.is_static
            yield from self._of_links(model, place, saved, owner or model.name, scale)
            yield from self._inside(model, place, saved, owner or model.name)

    def _of_links(
        self, model: _Scope, place: Floats, saved: Element | None, owner: str, scale: Floats
    ) -> list[Collision]:
        found = []
        with blaming(model.file, model.name):
            for link in model.element.findall("link"):
                in_model = model.pose_of(link)
                moved = _named(saved, "link", link.get("name", ""))
                base = own_pose(moved) @ np.linalg.inv(in_model) if _has_pose(moved) else place
                for collision in link.findall("collision"):
                    pose = base @ model.pose_of(collision, in_model)
                    shapes = [each for each in collision.findall("geometry/*") if ":" not in each.tag]
                    if shapes:
                        found.append(Collision(owner, shapes, pose, model.file, scale))
        if (
            found
            and not model.is_static
            and "world" not in (text(joint, "parent") for joint in model.element.findall("joint"))
        ):
            self.movable.append(owner)
        return found

    def collisions(self) -> Iterator[Collision]:
        return self._inside(self._top, np.eye(4), self._top.element.find("state"), "")


def _named(state: Element | None, tag: str, name: str) -> Element | None:
    return None if state is None else next((each for each in state.findall(tag) if each.get("name") == name), None)


def _has_pose(saved: Element | None) -> TypeGuard[Element]:
    return saved is not None and saved.find("pose") is not None
