"""Prints `config/go2.urdf`, the built-in Go2 for RViz: `python -m go2_deploy.robots.go2.urdf`."""

from collections.abc import Iterable
from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

import mujoco
import numpy as np

from go2_deploy.robots.go2.joints import JOINTS, MOTOR_TORQUE_NM
from go2_deploy.robots.go2.model import Geom, go2_spec


def _text(values: Iterable[float]) -> str:
    return " ".join(f"{round(value, 5) + 0:g}" for value in values)


def _add_visual(link: ElementTree.Element, model: mujoco.MjModel, geom: int) -> None:
    visual, size, rotation = SubElement(link, "visual"), model.geom_size[geom], np.zeros(9)
    mujoco.mju_quat2Mat(rotation, model.geom_quat[geom])
    angles = np.arctan2(rotation[7], rotation[8]), -np.arcsin(rotation[6]), np.arctan2(rotation[3], rotation[0])
    SubElement(visual, "origin", xyz=_text(model.geom_pos[geom]), rpy=_text(angles))
    shape, attributes = {
        Geom.mjGEOM_BOX: ("box", {"size": _text(2 * size)}),
        Geom.mjGEOM_CYLINDER: ("cylinder", {"radius": _text(size[:1]), "length": _text(2 * size[1:2])}),
        Geom.mjGEOM_SPHERE: ("sphere", {"radius": _text(size[:1])}),
    }[Geom(model.geom_type[geom])]
    SubElement(SubElement(visual, "geometry"), shape, attributes)
    SubElement(visual, "material", name="foot" if model.geom(geom).name else "shell")


def urdf() -> str:
    model, robot = go2_spec().compile(), ElementTree.Element("robot", name="go2")
    robot.append(ElementTree.Comment(" Made by `python -m go2_deploy.robots.go2.urdf`. Do not edit. "))
    for name, colour in (("shell", "0.7 0.72 0.76 1"), ("foot", "0.1 0.1 0.1 1")):
        SubElement(SubElement(robot, "material", name=name), "color", rgba=colour)
    for body in range(1, model.nbody):
        link = SubElement(robot, "link", name=model.body(body).name)
        for geom in np.flatnonzero(model.geom_bodyid == body):
            _add_visual(link, model, int(geom))
    for name, torque_nm in zip(JOINTS, MOTOR_TORQUE_NM, strict=True):
        hinge, joint = model.joint(name), SubElement(robot, "joint", name=name, type="revolute")
        child = model.body(hinge.bodyid[0])
        SubElement(joint, "parent", link=model.body(child.parentid[0]).name)
        SubElement(joint, "child", link=child.name)
        SubElement(joint, "origin", xyz=_text(child.pos))
        SubElement(joint, "axis", xyz=_text(hinge.axis))
        limits = {
            "lower": hinge.range[0],
            "upper": hinge.range[1],
            "effort": torque_nm,
            "velocity": 15.7 if "calf" in name else 30.1,
        }
        SubElement(joint, "limit", {key: _text([value]) for key, value in limits.items()})
    ElementTree.indent(robot)
    return ElementTree.tostring(robot, encoding="unicode") + "\n"


if __name__ == "__main__":
    print(urdf(), end="")
