"""What is wrong with the publishers of the topics that the bridge reads."""

from typing import NamedTuple

from rclpy.node import Node

from go2_deploy.ros.inbox import Reading

_TWISTS = {"Twist", "TwistStamped"}


class Problem(NamedTuple):
    gist: str
    """Short enough for the status line."""
    advice: str

    def __str__(self) -> str:
        return f"{self.gist[0].upper()}{self.gist[1:]}. {self.advice}"


def wrong_types(node: Node, readings: list[Reading]) -> list[Problem]:
    """DDS connects no publisher to a subscriber of another type, and tells neither."""
    found = []
    for topic, taken in {node.resolve_topic_name(each.topic): each.kind.__name__ for each in readings}.items():
        sent = {each.topic_type.rpartition("/")[2] for each in node.get_publishers_info_by_topic(topic)}
        for kind in sorted(sent - {taken}):
            advice = "See the parameter enable_stamped_cmd_vel." if {kind, taken} == _TWISTS else "None of it arrives."
            found.append(Problem(f"a publisher sends {kind} on {topic}, which takes {taken}", advice))
    return found
