"""`status/guard`, `status/limit` and `status/mode`: one word each, latched, and sent when it changes."""

from rclpy.node import Node
from std_msgs.msg import String

from go2_deploy import _core
from go2_deploy.ros.commands import Commands
from go2_deploy.ros.messages import LATCHED

_NAMES = ("guard", "limit", "mode")
_UNKNOWN = "unknown"


class Status:
    def __init__(self, node: Node, commands: Commands) -> None:
        self._commands = commands
        self._publishers = {name: node.create_publisher(String, f"status/{name}", LATCHED) for name in _NAMES}
        self._words: dict[str, str] = {}

    def publish(self, status: _core.Status) -> None:
        self._say(guard=status.trip.name, limit=self._commands.limit_of(status.command).name, mode=status.mode.name)

    def withdraw(self) -> None:
        """For when nothing is known, since a subscriber would go on believing the last word."""
        self._say(**dict.fromkeys(_NAMES, _UNKNOWN))

    def _say(self, **words: str) -> None:
        for name, word in words.items():
            if word != self._words.get(name):
                self._publishers[name].publish(String(data=word))
        self._words = words
