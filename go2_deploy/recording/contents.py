"""All that a recording of any format holds, as series in time. Nothing here runs the core."""

import json
import math
from collections.abc import Callable
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import NDArray

from go2_deploy import _core
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.recording import format as names
from go2_deploy.recording.bag import is_bag
from go2_deploy.recording.cdr import Reader
from go2_deploy.recording.reader import Batch, Recording, opened
from go2_deploy.recording.ros_types import LATER_STATUS_WORDS, STATUS_FLAGS, STATUS_WORDS
from go2_deploy.recording.shadowed_bag import ShadowedBag
from go2_deploy.recording.steps import Step

T = TypeVar("T")
SLACK_S = 1e-6
"""Messages' times are rounded to nanoseconds."""
_COMMAND_AXES = ("vx", "vy", "wz")


@dataclass
class Series(Generic[T]):
    times_s: list[float] = field(default_factory=list)
    """Since the first step."""
    values: list[T] = field(default_factory=list)

    def add(self, time_s: float, value: T) -> None:
        self.times_s.append(time_s)
        self.values.append(value)


def _header(reader: Reader) -> Reader:
    reader.take("I", 2)
    reader.text()
    return reader


def _pose(reader: Reader) -> _core.Pose:
    *position, x, y, z, w = reader.take("d", 7).tolist()
    return _core.Pose(_core.Vec3(*position), _core.Quat(w, x, y, z))


def _transform(data: bytes) -> _core.Pose:
    reader = Reader(data)
    reader.take("I", 1)
    _header(reader).text()
    return _pose(reader)


def _transform_1(data: bytes) -> _core.Pose:
    said = json.loads(data)
    return _core.Pose(_core.Vec3(**said["translation"]), _core.Quat(**said["rotation"]))


def _status(data: bytes, later_words: tuple[str, ...] = (*LATER_STATUS_WORDS, "policy")) -> dict[str, Any]:
    """As format 1 has it in JSON, with more keys."""
    reader = Reader(data)
    said: dict[str, Any] = {name: reader.text() for name in STATUS_WORDS}
    said |= zip(STATUS_FLAGS, reader.take("?", len(STATUS_FLAGS)).tolist(), strict=True)
    said["map_age_s"], said["ground_z"] = reader.take("d", 2).tolist()
    for name, axes in (("requested", _COMMAND_AXES), ("applied", _COMMAND_AXES), ("velocity", "xyz")):
        said[name] = dict(zip(axes, reader.take("d", 3).tolist(), strict=True))
    return said | {name: reader.text() for name in later_words}


def _truth(data: bytes) -> _core.Truth:
    reader = _header(Reader(data))
    reader.text()
    base = _pose(reader)
    twist = reader.take("d", 36 + 6)[36:].tolist()
    return _core.Truth(base=base, velocity=base.orientation.rotate(_core.Vec3(*twist[:3])), gyro=_core.Vec3(*twist[3:]))


def _points(data: bytes) -> Floats:
    reader = _header(Reader(data))
    for _ in range(reader.take("I", 3)[-1]):
        reader.text()
        reader.take("I", 3)
    reader.take("I", 3)
    return reader.sequence("B").view("<f4").reshape(-1, 3)


def _floats(data: bytes) -> tuple[str, Floats]:
    """With their label."""
    reader = Reader(data)
    reader.take("I", 1)
    label = reader.text()
    reader.take("I", 3)
    return label, reader.sequence("f")


_Decoders = dict[str, Callable[[bytes], Any]]
_DECODERS: _Decoders = {
    names.STATUS_TOPIC: _status,
    names.POSE_TOPIC: _transform,
    names.TRUTH_TOPIC: _truth,
    names.CLOUD_TOPIC: _points,
    names.BODIES_TOPIC: lambda data: _floats(data)[1].reshape(-1, 7),
    names.OBSERVATION_TOPIC: _floats,
    names.ACTION_TOPIC: _floats,
}
_DECODERS_3: _Decoders = _DECODERS | {names.STATUS_TOPIC: partial(_status, later_words=())}
_DECODERS_1: _Decoders = {names.STATUS_TOPIC: json.loads, names.POSE_TOPIC: _transform_1}


class Contents:
    """`time_s`, `words` and `motors` have a row for each step, and `states` one for each of `state_times_s`."""

    def __init__(self, path: Path, leave_out: tuple[str, ...] = ()) -> None:
        """`leave_out` names topics that need not be kept in memory."""
        self.topics: dict[str, Series[Any]] = {topic: Series() for topic in _DECODERS}
        self.grids: Series[np.void] = Series()
        self._first_s = math.nan
        self._leave_out = leave_out
        self._times_s: list[float] = []
        self._words: list[tuple[str, str, str]] = []
        self._state_times_s: list[float] = []
        self._motors = bytearray()
        self._states = bytearray()
        self.from_bag = is_bag(path)
        """Then only the sensors, the odometry and any commands say something of the robot."""
        source: AbstractContextManager[Recording | ShadowedBag]
        source = nullcontext(ShadowedBag(path)) if self.from_bag else opened(path)
        with source as recording:
            self.format: int = recording.format
            for batch in recording.batches():
                self._add(batch, list(recording.decoder.decode(batch.steps)))
        if not self._state_times_s:
            raise InputError(f"{path}: the recording ends before the robot is heard")
        self.settings = recording.settings
        self.policy = recording.lineup.walk.description
        self.robot = recording.lineup.robot
        self.policies = {each.name: each.walk.description for each in recording.lineup.policies()}
        """All that the controller could switch between. `policy` is the first."""
        self.scenery = recording.scenery
        self.complete = recording.complete
        types = recording.decoder.types
        self.time_s = np.array(self._times_s)
        self.state_times_s = np.array(self._state_times_s)
        self.words: dict[str, NDArray[np.str_]] = dict(
            zip(("mode", "trip", "ownership"), map(np.array, zip(*self._words, strict=True)), strict=True)
        )
        self.motors = np.frombuffer(self._motors, types["motors"])
        self.states = np.frombuffer(self._states, types["state"])

    def _add(self, batch: Batch, steps: list[Step]) -> None:
        if not steps:
            return
        if not self._times_s:
            self._first_s = steps[0].time_s
        for step in steps:
            time_s = step.time_s - self._first_s
            if self._times_s[-1:] == [time_s]:  # no step, but an overtaken state, which only a replay needs
                continue
            self._times_s.append(time_s)
            self._words.append((step.mode, step.trip, step.ownership))
            self._motors += step.motors.tobytes()
            if step.state is not None:
                self._state_times_s.append(time_s)
                self._states += step.state.tobytes()
            if step.grid is not None:
                self.grids.add(time_s, step.grid.copy())
        if self.format == 1:  # it says what the controller believed at about the last of the steps
            for topic, data in {each.topic: each.data for each in batch.others}.items():
                self._decode(_DECODERS_1, topic, time_s, data)
        else:
            decoders = _DECODERS if self.format > 3 else _DECODERS_3
            for topic, time_ns, data in batch.others:
                self._decode(decoders, topic, steps[0].time_s - self._first_s + (time_ns - batch.time_ns) / 1e9, data)

    def _decode(self, decoders: _Decoders, topic: str, time_s: float, data: bytes) -> None:
        if topic in decoders and topic not in self._leave_out:
            try:
                self.topics[topic].add(time_s, decoders[topic](data))
            except (KeyError, TypeError, ValueError) as error:
                raise ValueError(f"a message on {topic} cannot be read ({error})") from None
