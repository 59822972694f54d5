"""`read_recording`: a recording's signals by name, as arrays."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.lib.recfunctions import structured_to_unstructured
from numpy.typing import NDArray

from go2_deploy import _core
from go2_deploy.base import reading
from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError, choices_hint, warn
from go2_deploy.policy.function import FUNCTION_INPUT
from go2_deploy.recording import columns as job_columns
from go2_deploy.recording import format as names
from go2_deploy.recording.contents import SLACK_S, Contents, Series
from go2_deploy.recording.ros_messages import xyz
from go2_deploy.robots.go2.joints import JOINTS, LEGS

Array = NDArray[Any]
_XYZ = tuple("xyz")
_WXYZ = tuple("wxyz")
_COMMAND = ("vx", "vy", "wz")
_ONE = ()

SIGNALS: dict[str, tuple[str, tuple[str, ...]]] = {
    "time_s": ("s", _ONE),
    "joint_pos": ("rad", JOINTS),
    "joint_vel": ("rad/s", JOINTS),
    "joint_torque": ("N m", JOINTS),
    "joint_target": ("rad", JOINTS),
    "joint_target_vel": ("rad/s", JOINTS),
    "joint_feedforward": ("N m", JOINTS),
    "kp": ("N m/rad", JOINTS),
    "kd": ("N m s/rad", JOINTS),
    "orientation": ("", _WXYZ),
    "gyro": ("rad/s", _XYZ),
    "accelerometer": ("m/s^2", _XYZ),
    "foot_force": ("N", LEGS),
    "tick_ms": ("ms", _ONE),
    "motor_temperature": ("degC", JOINTS),
    "motor_errors": ("", JOINTS),
    "battery_voltage": ("V", _ONE),
    "battery_current": ("A", _ONE),
    "battery_charge": ("%", _ONE),
    "mode": ("", _ONE),
    "trip": ("", _ONE),
    "ownership": ("", _ONE),
    "command_requested": ("m/s, m/s, rad/s", _COMMAND),
    "command": ("m/s, m/s, rad/s", _COMMAND),
    "command_limit": ("", _ONE),
    "policy": ("", _ONE),
    "driver": ("", _ONE),
    "runaway": ("", _ONE),
    "map_state": ("", _ONE),
    "map_age": ("s", _ONE),
    "degraded": ("", _ONE),
    "footing": ("", _ONE),
    "odom_position": ("m", _XYZ),
    "odom_orientation": ("", _WXYZ),
    "odom_velocity": ("m/s", _XYZ),
    "observation": ("", _ONE),
    "observation_map": ("", _ONE),
    "action": ("", _ONE),
    "true_position": ("m", _XYZ),
    "true_orientation": ("", _WXYZ),
    "true_velocity": ("m/s", _XYZ),
    "true_gyro": ("rad/s", _XYZ),
}
"""Each one's unit and columns. The policy names the columns of its own three."""
_OF_POLICY = ("observation", "observation_map", "action")
_STATUS_LAG_S = 0.03
"""A switch shows in the status up to this long after the next policy's first observation."""
_OF_STATE = {"joint_pos": "q", "joint_vel": "dq", "joint_torque": "torque"}
_OF_MOTORS = {"joint_target": "q", "joint_target_vel": "dq", "joint_feedforward": "torque", "kp": "kp", "kd": "kd"}
_OF_BATTERY = {"battery_voltage": "battery_v", "battery_current": "battery_a", "battery_charge": "battery_percent"}


class NoSuchSignal(InputError, KeyError):
    """Also a `KeyError`, as a mapping's must be."""

    __str__ = InputError.__str__


@dataclass(frozen=True)
class _Samples:
    times_s: Floats
    values: Array
    columns: tuple[str, ...] | None = None


_Found = Iterator[tuple[str, _Samples]]


def _of_steps(contents: Contents) -> _Found:
    steps_s = contents.time_s
    states_s = contents.state_times_s
    states = contents.states
    joints = contents.robot.joints
    yield from ((name, _Samples(steps_s, values)) for name, values in {"time_s": steps_s, **contents.words}.items())
    yield from ((name, _Samples(steps_s, contents.motors[field], joints)) for name, field in _OF_MOTORS.items())
    yield from ((name, _Samples(states_s, states[field], joints)) for name, field in _OF_STATE.items())
    if contents.robot.senses_feet:
        yield "foot_force", _Samples(states_s, states["foot_force"])
    for name in ("orientation", "gyro", "accelerometer"):
        yield name, _Samples(states_s, structured_to_unstructured(states[name]))
    # What a robot or a simulator does not report, it leaves at zero.
    health = states["health"]
    if states["tick_ms"].any():
        yield "tick_ms", _Samples(states_s, states["tick_ms"].astype(np.int64))
    if health["temperature_c"].any():
        yield "motor_temperature", _Samples(states_s, health["temperature_c"].astype(float), joints)
    if health["battery_v"].any() or health["battery_percent"].any():
        yield from ((name, _Samples(states_s, health[field].astype(float))) for name, field in _OF_BATTERY.items())
        yield "motor_errors", _Samples(states_s, health["motor_errors"])


def _wxyz(turn: _core.Quat) -> tuple[float, ...]:
    return turn.w, turn.x, turn.y, turn.z


_OF_TOPICS: dict[str, dict[str, Any]] = {
    names.STATUS_TOPIC: {
        "command_requested": lambda said: [said["requested"][axis] for axis in _COMMAND],
        "command": lambda said: [said["applied"][axis] for axis in _COMMAND],
        "command_limit": lambda said: said["limit"],
        "policy": lambda said: said.get("policy"),
        "driver": lambda said: said.get("driver"),
        "runaway": lambda said: said.get("runaway"),
        "map_state": lambda said: said["map"],
        "map_age": lambda said: math.inf if said["map_age_s"] == -1 else said["map_age_s"],
        "degraded": lambda said: float(said["degraded"]),
        "footing": lambda said: said.get("footing"),
        "odom_velocity": lambda said: [said["velocity"][axis] for axis in _XYZ],
    },
    names.POSE_TOPIC: {
        "odom_position": lambda pose: xyz(pose.position),
        "odom_orientation": lambda pose: _wxyz(pose.orientation),
    },
    names.TRUTH_TOPIC: {
        "true_position": lambda truth: xyz(truth.base.position),
        "true_orientation": lambda truth: _wxyz(truth.base.orientation),
        "true_velocity": lambda truth: xyz(truth.velocity),
        "true_gyro": lambda truth: xyz(truth.gyro),
    },
}


def _of_topics(contents: Contents) -> _Found:
    for topic, signals in _OF_TOPICS.items():
        series = contents.topics[topic]
        for name, pick in signals.items():
            if series.values and pick(series.values[0]) is not None:
                yield name, _Samples(np.array(series.times_s), np.array([pick(value) for value in series.values]))


def _labelled(series: Series[tuple[str, Floats]], wanted: str) -> Series[Floats]:
    own = Series[Floats]()
    for time_s, (label, values) in zip(series.times_s, series.values, strict=True):
        if label == wanted:
            own.add(time_s, values)
    return own


def _of_policy(contents: Contents, chosen: str) -> _Found:
    policy = contents.policies[chosen]
    place = list(contents.policies).index(chosen)
    seen = _labelled(contents.topics[names.OBSERVATION_TOPIC], names.job_label("observation", place))
    done = _labelled(contents.topics[names.ACTION_TOPIC], names.job_label("action", place))
    if seen.values:
        values = np.stack(seen.values)
        (signals, columns) = np.array(job_columns.observed(policy)).T
        # A Python function is given its sensors directly, and its observation is only a placeholder.
        unused = {"observation"} if FUNCTION_INPUT in policy.externals() else set()
        for name in set(signals.tolist()) - unused:
            own = signals == name
            yield name, _Samples(np.array(seen.times_s), values[:, own], tuple(columns[own].tolist()))
    if done.values:
        yield (
            "action",
            _Samples(np.array(done.times_s), np.stack(done.values), tuple(job_columns.acted(policy))),
        )


def _not_in_a_bag(contents: Contents) -> dict[str, str]:
    """Each with the cause."""
    ours = ("mode", "trip", "ownership", "command", "policy", "driver", "runaway", "map_", "degraded", *_OF_POLICY)
    missing = {name: "our controller did not drive this robot" for name in SIGNALS if name.startswith(ours)}
    if not any(contents.motors[field].any() for field in _OF_MOTORS.values()):
        missing |= dict.fromkeys(_OF_MOTORS, "the rosbag has no /lowcmd")
    return missing


class Signals(Mapping[str, Array]):
    """A recording's signals by name. Each has a row for every control step, at 500 Hz, from the first LowState on.

    A slower signal keeps its latest value until the next. Before its first it is NaN, or an empty string. The
    policy's signals are also NaN while the robot is not in the mode `walking`, or another policy has it.

    An observation's columns are named after its terms, and one that ends in `@-3` is from three policy steps earlier.
    The policy's signals are the main policy's, even while its fallback drives. An MPC's `observation` is the state that
    a plan starts from, and its `action` is each foot's planned force and moment.
    """

    def __init__(self, path: Path, policy: str | None = None) -> None:
        contents = Contents(path, leave_out=(names.CLOUD_TOPIC,))
        chosen = next(iter(contents.policies)) if policy is None else policy
        if policy is not None and contents.from_bag:
            raise InputError(f"{path}: a rosbag holds no policy")
        if chosen not in contents.policies:
            raise InputError(f"{path}: it holds no policy '{chosen}'. It has: {', '.join(contents.policies)}.")
        self.path = path
        self._format = contents.format
        self.complete: bool = contents.complete
        """False if the file was cut short, as by a crash."""
        self._samples = dict((*_of_steps(contents), *_of_topics(contents), *_of_policy(contents, chosen)))
        self._left_out = _not_in_a_bag(contents) if contents.from_bag else {}
        self._samples = {name: each for name, each in self._samples.items() if name not in self._left_out}
        heard = contents.time_s >= contents.state_times_s[0]
        self._time_s = contents.time_s[heard]
        self._walking = contents.words["mode"][heard] == "walking"
        self._held: dict[str, Array] = {}
        self._turn_began_s = np.full(len(self._time_s), -np.inf)
        if len(contents.policies) > 1:
            self._keep_to_the_turns_of(chosen)

    def _keep_to_the_turns_of(self, policy: str) -> None:
        """What it observed and did in its last turn is not held over into the next."""
        own = self["policy"] == policy
        self._walking &= own
        others_s = np.where(own, -np.inf, self._time_s)
        self._turn_began_s = np.maximum.accumulate(others_s) - _STATUS_LAG_S

    def _why_not(self, name: str) -> str:
        if name in self._left_out:
            return self._left_out[name]
        if name in ("policy", "driver", "runaway") and self._format < 4:
            return f"recordings of format {self._format} did not store it"
        if name in _OF_POLICY or name.startswith("true_") or name == "footing":
            if self._format == 1:
                return "recordings of format 1 did not store it"
            if name.startswith("true_"):
                return "only our own simulator gives the ground truth, and never with --hardware"
            return (
                "the policy is a Python function, or has no such input" if "action" in self else "the policy never ran"
            )
        return "the robot did not report it"

    def _find(self, name: str) -> _Samples:
        if name in self._samples:
            return self._samples[name]
        if name in SIGNALS:
            raise NoSuchSignal(f"{self.path}: it has no '{name}', since {self._why_not(name)}")
        raise NoSuchSignal(f"{self.path}: no signal is called '{name}'. {choices_hint(str(name), self)}")

    def __getitem__(self, name: str) -> Array:
        if name not in self._held:
            samples = self._find(name)
            rows = np.searchsorted(samples.times_s, self._time_s + SLACK_S) - 1
            values = samples.values[rows]
            unknown = (rows < 0) | (~self._walking & (name in _OF_POLICY))
            if name in _OF_POLICY:
                unknown |= samples.times_s[rows] < self._turn_began_s
            if unknown.any():
                values[unknown] = "" if values.dtype.kind == "U" else np.nan
            self._held[name] = values
        return self._held[name]

    def __contains__(self, name: object) -> bool:
        return name in self._samples

    def __iter__(self) -> Iterator[str]:
        return (name for name in SIGNALS if name in self._samples)

    def __len__(self) -> int:
        return len(self._samples)

    def __repr__(self) -> str:
        return f"<{self.path}: {len(self._time_s)} rows of {', '.join(self)}>"

    def unit(self, name: str) -> str:
        """Empty if it has none. Columns that differ in their unit have one each, with commas between."""
        self._find(name)
        return SIGNALS[name][0]

    def columns(self, name: str) -> tuple[str, ...]:
        """Empty for a signal with one value in a row."""
        return self._find(name).columns or SIGNALS[name][1]

    def samples(self, name: str) -> tuple[Floats, Array]:
        """The times in `time_s`'s clock, and the values, at the signal's own rate and with nothing held."""
        samples = self._find(name)
        return samples.times_s.copy(), samples.values.copy()


def read_recording(path: str | Path, policy: str | None = None) -> Signals:
    """The signals of a file from `--record`, from `Simulation` or from the flight recorder, or of a Go2's rosbag.

    Where a run had several policies, `policy` names the one whose observations and actions are read, in place of the
    first. Raises `InputError` if the file is no recording, or is damaged.
    """
    signals = Signals(reading.at_home(path), policy)
    if not signals.complete:
        warn(f"{signals.path}: the recording was cut short, and is read up to {signals['time_s'][-1]:.1f} s.")
    return signals
