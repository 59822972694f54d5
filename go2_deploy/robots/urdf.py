"""Prints a built-in robot for RViz, as it is in `config/`: `python -m go2_deploy.robots.urdf go2`."""

import sys
from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import mujoco
import numpy as np

from go2_deploy.robots.catalogue import ROBOTS, Robot
from go2_deploy.robots.go2.model import Geom
from go2_deploy.robots.models import built_in_spec


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 5) + 0:g}" for value in values)


def _rpy(quaternion: Iterable[float]) -> str:
    turn = np.zeros(9)
    mujoco.mju_quat2Mat(turn, np.array(quaternion))
    pitch = -np.arcsin(np.clip(turn[6], -1, 1))
    return _text([np.arctan2(turn[7], turn[8]), pitch, np.arctan2(turn[3], turn[0])])


def _add_visual(link: ElementTree.Element, model: mujoco.MjModel, geom: int) -> None:
    visual = SubElement(link, "visual")
    size = model.geom_size[geom]
    SubElement(visual, "origin", xyz=_text(model.geom_pos[geom]), rpy=_rpy(model.geom_quat[geom]))
    shape, attributes = {
        Geom.mjGEOM_BOX: ("box", {"size": _text(2 * size)}),
        Geom.mjGEOM_CYLINDER: ("cylinder", {"radius": _text(size[:1]), "length": _text(2 * size[1:2])}),
        Geom.mjGEOM_CAPSULE: ("cylinder", {"radius": _text(size[:1]), "length": _text(2 * size[1:2] + size[0])}),
        Geom.mjGEOM_SPHERE: ("sphere", {"radius": _text(size[:1])}),
    }[Geom(model.geom_type[geom])]
    SubElement(SubElement(visual, "geometry"), shape, attributes)
    SubElement(visual, "material", name="foot" if model.geom(geom).name else "shell")


def urdf(kind: Robot) -> str:
    model = built_in_spec(kind).compile()
    robot = ElementTree.Element("robot", name=kind.name)
    robot.append(ElementTree.Comment(f" Made by `python -m go2_deploy.robots.urdf {kind.name}`. Do not edit. "))
    for name, colour in (("shell", "0.7 0.72 0.76 1"), ("foot", "0.1 0.1 0.1 1")):
        SubElement(SubElement(robot, "material", name=name), "color", rgba=colour)
    for body in range(1, model.nbody):
        link = SubElement(robot, "link", name=model.body(body).name)
        for geom in np.flatnonzero(model.geom_bodyid == body):
            _add_visual(link, model, int(geom))
    for name, torque_nm, speed in zip(kind.joints, kind.spec.rated_torque_nm, kind.spec.no_load_speed, strict=True):
        hinge = model.joint(name)
        joint = SubElement(robot, "joint", name=name, type="revolute")
        child = model.body(hinge.bodyid[0])
        SubElement(joint, "parent", link=model.body(child.parentid[0]).name)
        SubElement(joint, "child", link=child.name)
        SubElement(joint, "origin", xyz=_text(child.pos), rpy=_rpy(child.quat))
        SubElement(joint, "axis", xyz=_text(hinge.axis))
        limits = {
            "lower": hinge.range[0],
            "upper": hinge.range[1],
            "effort": torque_nm,
            "velocity": speed,
        }
        SubElement(joint, "limit", {key: _text([value]) for key, value in limits.items()})
    ElementTree.indent(robot)
    return ElementTree.tostring(robot, encoding="unicode") + "\n"


if __name__ == "__main__":
    print(urdf(ROBOTS[sys.argv[1]]), end="")
