"""The robot's URDF and its fixed frames, with what it carries. This needs no ROS."""

from xml.etree import ElementTree
from xml.etree.ElementTree import SubElement

from go2_deploy import _core
from go2_deploy.base.settings.sim import Payload
from go2_deploy.recording import ros_messages
from go2_deploy.robots.catalogue import Robot

_FRAME = "payload"


def mounts(robot: Robot, payload: Payload | None) -> dict[str, _core.Pose]:
    carried = {_FRAME: _core.Pose(_core.Vec3(*payload.position_m))} if payload else {}
    return ros_messages.mounts(robot) | carried


def urdf(robot: Robot, payload: Payload | None) -> str:
    """The payload is a box, with its frame at its centre."""
    bare = ros_messages.urdf(robot)
    if not payload:
        return bare
    root = ElementTree.fromstring(bare)
    base = root.findall("link")[0].attrib["name"]
    visual = SubElement(SubElement(root, "link", name=_FRAME), "visual")
    SubElement(SubElement(visual, "geometry"), "box", size=" ".join(map(str, payload.size_m)))
    SubElement(visual, "material", name="shell")
    joint = SubElement(root, "joint", name=f"{_FRAME}_joint", type="fixed")
    SubElement(joint, "parent", link=base)
    SubElement(joint, "child", link=_FRAME)
    SubElement(joint, "origin", xyz=" ".join(map(str, payload.position_m)), rpy="0 0 0")
    ElementTree.indent(root)
    return ElementTree.tostring(root, encoding="unicode") + "\n"
