"""Reads a Go2's `/lowstate` and `/lowcmd` from a rosbag that another program made."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TypeVar

import numpy as np
from rosbags.interfaces import Connection
from rosbags.rosbag2 import Reader

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, warn
from go2_deploy.recording.files import MAGIC, was_closed
from go2_deploy.recording.format import HEADER_NAME

MOST_MESSAGES = 600_000
"""On each topic. That is 20 minutes."""
_STATE = "unitree_go/msg/LowState"
_COMMAND = "unitree_go/msg/LowCmd"
_SQLITE_MAGIC = b"SQLite format 3"
_START_BYTES = 128
"""A recording of ours has its name twice in these."""
_CLOCKS_AGREE_S = 0.5
_LONGEST_FILLED_S = 6.0
"""Longer than any timeout, so that more silence would change nothing."""

T = TypeVar("T")


def is_bag(path: Path) -> bool:
    if path.is_dir() or path.name == "metadata.yaml":
        return True
    try:
        with path.open("rb") as file:
            start = file.read(_START_BYTES)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    foreign = len(start) == _START_BYTES and HEADER_NAME.encode() not in start
    return start.startswith(_SQLITE_MAGIC) or (start.startswith(MAGIC) and foreign)


@dataclass
class _Topic:
    name: str = ""
    arrivals_ns: list[int] = field(default_factory=list)
    messages: list[bytes] = field(default_factory=list)


def _stored(path: Path) -> Path:
    """What the library can open. A recorder that was killed leaves a folder with no `metadata.yaml`."""
    if path.name == "metadata.yaml":
        path = path.parent
    if path.is_dir() and not (path / "metadata.yaml").exists():
        files = [*path.glob("*.mcap"), *path.glob("*.db3")]
        if len(files) != 1:
            raise InputError(
                f"{path}: not a rosbag, since it has no metadata.yaml and {len(files)} .mcap or .db3 files"
            )
        path = files[0]
    if path.suffix == ".mcap":
        with path.open("rb") as file:
            if not was_closed(file):
                raise InputError(f"{path}: the rosbag was cut short. `mcap recover` saves what it holds.")
    return path


def _chosen(connections: Sequence[Connection], kind: str, name: str) -> list[Connection]:
    """Those of the topic with the usual name, or else of the busiest with this type, as under a namespace."""
    fitting = [each for each in connections if each.msgtype == kind and each.msgcount]
    best = max(fitting, key=lambda each: (each.topic == name, each.msgcount), default=None)
    return [each for each in fitting if best and each.topic == best.topic]


def _read_topics(path: Path, reader: Reader) -> tuple[_Topic, _Topic]:
    states = _chosen(reader.connections, _STATE, "/lowstate")
    if not states:
        held = "".join(f"\n  {each.topic}: {each.msgcount:,} of {each.msgtype}" for each in reader.connections)
        raise InputError(
            f"{path}: neither a recording of ours nor a rosbag of a Go2's /lowstate, of type {_STATE}. "
            f"It has {'these topics:' + held if held else 'no topics.'}"
        )
    beside = states[0].topic.removesuffix("lowstate") + "lowcmd"
    wanted = states + _chosen(reader.connections, _COMMAND, beside)
    count = max(each.msgcount for each in wanted)
    if count > MOST_MESSAGES:
        raise InputError(
            f"{path}: a topic has {count:,} messages, and the limit is {MOST_MESSAGES:,}. "
            "Cut the bag with `ros2 bag convert`, or give one of its files."
        )
    topics = {_STATE: _Topic(), _COMMAND: _Topic()}
    for connection, arrival_ns, message in reader.messages(wanted):
        topic = topics[connection.msgtype]
        topic.name = connection.topic
        topic.arrivals_ns.append(arrival_ns)
        topic.messages.append(bytes(message))
    return topics[_STATE], topics[_COMMAND]


class Bag:
    """A row for each LowState. A row's command is the last that was sent before the next LowState."""

    def __init__(self, path: Path) -> None:
        self.path = path
        try:
            with Reader(_stored(path)) as reader:
                self._states, self._commands = _read_topics(path, reader)
        except InputError:
            raise
        except Exception as error:  # SQLite, the decompressors and the library each have their own
            raise InputError(f"{path}: the rosbag cannot be read: {error}") from None
        if len(self) < 2:
            raise InputError(f"{path}: it has only {len(self)} message on {self._states.name}")
        states_ns = np.array(self._states.arrivals_ns)
        self.arrivals_s: Floats = (states_ns - states_ns[0]) / 1e9
        """When the recorder got each LowState."""
        self._commands_by_row = np.searchsorted(self._commands.arrivals_ns, np.append(states_ns[1:], states_ns[-1] + 1))
        self.has_commands = bool(self._commands.messages)

    def __len__(self) -> int:
        return len(self._states.messages)

    def _decoded(self, topic: _Topic, index: int, decode: Callable[[bytes], T]) -> T:
        try:
            return decode(topic.messages[index])
        except ValueError as error:
            raise InputError(f"{self.path}: message {index + 1} on {topic.name} cannot be read: {error}") from None

    def state(self, row: int) -> _core.RobotState:
        return self._decoded(self._states, row, _core.read_low_state)

    def commands(self) -> Iterator[_core.MotorCommand | None]:
        """For each row. None before the first."""
        command = None
        taken = 0
        refused = 0
        for sent in self._commands_by_row.tolist():
            for index in range(taken, sent):
                sound = self._decoded(self._commands, index, _core.read_low_command)
                refused += sound is None
                command = sound or command
            taken = sent
            yield command
        if refused:
            warn(
                f"{self.path}: {refused:,} messages on {self._commands.name} have a wrong checksum, or a value that "
                "is not finite. They are left out, as the robot would leave them."
            )

    def robot_times_s(self) -> Floats:
        """When each LowState was measured, by the robot's own tick wherever that runs."""
        ticks_ms = np.array([self.state(row).tick_ms for row in range(len(self))], np.uint32)
        waited_s = np.diff(self.arrivals_s)
        ticked_s = np.diff(ticks_ms) / 1e3  # unsigned, so it bears the wrap at 32 bits
        runs = ticked_s.any() & (np.abs(ticked_s - waited_s) < _CLOCKS_AGREE_S)
        return np.append(0, np.cumsum(np.where(runs, ticked_s, waited_s)))

    def steps(self, times_s: Floats) -> Iterator[tuple[float, _core.RobotState | None, _core.MotorCommand | None]]:
        """A control step for each LowState at these times, and one without for every 2 ms of a gap."""
        last_s = 0.0
        last_command = None
        for row, (command, time_s) in enumerate(zip(self.commands(), times_s.tolist(), strict=True)):
            for missed in range(1, round(min(time_s - last_s, _LONGEST_FILLED_S) / _core.STEP_S)):
                yield last_s + missed * _core.STEP_S, None, last_command
            yield time_s, self.state(row), command
            last_s = time_s
            last_command = command
