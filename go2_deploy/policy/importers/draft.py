"""What an importer has understood of a source, and the flags that fill its gaps."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from go2_deploy.errors import InputError, choices_hint
from go2_deploy.robots.catalogue import G1, GO2, ROBOTS, Robot

Section = dict[str, Any]
"""Part of a `deploy.yaml`, before validation."""
_SMALL_G1_JOINTS = 23
"""It lacks two joints of the waist, and two of each wrist."""


@dataclass(frozen=True)
class Flags:
    """Each one overrides the source."""

    model: Path | None = None
    preset: str | None = None
    joint_order: str | None = None
    default_pose: str | None = None
    kp: str | None = None
    kd: str | None = None
    action_scale: str | None = None
    period: float | None = None
    gait_period: float | None = None
    max_command: str | None = None
    action_output: str | None = None
    memory: tuple[str, ...] = ()
    assume_go2: bool = False
    trace: Path | None = None
    terms: str | None = None
    history: str | None = None
    encoder: Path | None = None
    ignore: tuple[str, ...] = ()
    robot: str | None = None
    activation: str | None = None

    @property
    def ignored(self) -> list[str]:
        """Each of `ignore` may be a list."""
        return [key for keys in self.ignore for key in map(str.strip, keys.split(",")) if key]


@dataclass
class Draft:
    source: Path
    kind: str
    names: list[str] | None
    """The joints, in the policy's order."""
    columns: dict[str, list[Any]]
    """A value for each of them, by the key that it has in a bundle's `joints`."""
    inputs: list[Section]
    period_s: float | None = None
    commands: Section | None = None
    notes: list[str] = field(default_factory=list)
    """What was assumed."""
    unread: list[str] = field(default_factory=list)
    """The keys that could change how the policy behaves, and that were not applied."""
    files: dict[str, Path] = field(default_factory=dict)
    """For each of those that is not in `source`, the file that has it."""
    unknown_terms: list[str] = field(default_factory=list)
    """What it observes and the controller lacks. They are left out of `inputs`."""
    stock_activation: str | None = None
    """For a checkpoint, which does not record its own."""
    left_open: frozenset[str] = frozenset()
    """What the source does not settle: any of terms, scales, joint_order and gains."""
    has_encoder: bool = False
    values_go_with_names: bool = False
    """Under another joint order, each joint keeps its values. Otherwise each place in the order does."""
    is_reordered: bool = False
    """Its importer has applied `--joint-order` already."""
    robot: Robot = GO2
    held_joints: list[Section] = field(default_factory=list)

    @property
    def joint_count(self) -> int:
        return len(self.columns["default_rad"])

    def knows(self, term: str, spellings: dict[str, str]) -> bool:
        if term not in spellings:
            self.unknown_terms.append(term)
        return term in spellings


def unread(section: Section, known: str | Iterable[str], under: str = "") -> list[str]:
    """The keys that have a value and are neither applied nor known to be harmless, by their whole names."""
    names = set(known.split() if isinstance(known, str) else known)
    return [f"{under}{key}" for key, value in section.items() if key not in names and value not in (None, [], {})]


FILTER_KEY = "low_pass_filter_cutoff_hz"


def smoothing(action: Section, period_s: float, count: int = len(GO2.joints)) -> dict[str, list[Any]]:
    """The column for an action's first-order low-pass filter, if it has one."""
    cutoff_hz = action.get(FILTER_KEY)
    if not cutoff_hz:
        return {}
    if cutoff_hz < 0:
        raise ValueError(f"{FILTER_KEY} is negative")
    return {"target_smoothing": [math.exp(-math.tau * cutoff_hz * period_s)] * count}


def symmetric(limit: float | None) -> list[float] | None:
    return None if limit is None or math.isinf(limit) else [-limit, limit]


def commands_within(limits: Any, what: str) -> Section:
    if len(limits) != 3:
        raise InputError(f"{what}: expected VX,VY,WZ")
    return {axis: [-limit, limit] for axis, limit in zip(("vx", "vy", "wz"), limits, strict=True)}


def per_joint(value: Any, what: str, source: Path | str, count: int = len(GO2.joints)) -> list[Any]:
    """From one value for all, or one for each."""
    values = value if isinstance(value, list) else [value]
    if len(values) not in (1, count):
        raise InputError(
            f"{source}: {what} has {len(values)} values, and the policy drives {count} joints. Is it for another robot?"
        )
    return values * (count // len(values))


def robot_with(joints: Any, what: str, source: Path) -> Robot:
    """The one that has so many joints."""
    count = len(joints) if isinstance(joints, list) else len(GO2.joints)
    robot = next((each for each in ROBOTS.values() if len(each.joints) == count), None)
    if robot:
        return robot
    if count == _SMALL_G1_JOINTS:
        return G1
    known = " and ".join(f"the {each.title} has {len(each.joints)}" for each in ROBOTS.values())
    raise InputError(f"{source}: {what} has {count} joints, and {known}. It is for another robot.")


def numbers(text: str, what: str) -> list[float]:
    try:
        return [float(part) for part in text.strip("[]() ").split(",")]
    except ValueError:
        raise InputError(f"{what}: expected numbers with commas between them, not '{text}'") from None


def names_by_motor(motors: Any, what: str, source: Path, joints: tuple[str, ...] = GO2.joints) -> list[str]:
    """From a list of each policy joint's SDK index."""
    if joints == G1.joints and isinstance(motors, list) and len(motors) == _SMALL_G1_JOINTS:
        if len(set(motors) & set(range(len(joints)))) != len(motors):
            raise InputError(f"{source}: {what} must name different motors from 0 to {len(joints) - 1}: {motors}")
        return [joints[int(motor)] for motor in motors]
    if isinstance(motors, list) and len(motors) != len(joints):
        raise InputError(f"{source}: {what} has {len(motors)} joints, and not {len(joints)}. It is for another robot.")
    if not isinstance(motors, list) or set(motors) != set(range(len(joints))):
        raise InputError(f"{source}: {what} must be a permutation of 0 to {len(joints) - 1}, and it is {motors}")
    return [joints[int(motor)] for motor in motors]


def joint_order(text: str, robot: Robot) -> list[str]:
    if "," in text:
        return [name.strip() for name in text.split(",")]
    if text.lower() not in robot.joint_orders:
        raise InputError(
            f"--joint-order: '{text}' is not known. {choices_hint(text, robot.joint_orders)}, or the names with commas"
        )
    return list(robot.joint_orders[text.lower()])


def legs_of(names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name.partition("_")[0] for name in names if not name.startswith("waist")))


def command_ranges(ranges: Section) -> Section:
    """From Isaac Lab's names. A range is widened to zero, since the robot must be able to halt."""
    axes = {"vx": "lin_vel_x", "vy": "lin_vel_y", "wz": "ang_vel_z"}
    return {axis: [min(ranges[name][0], 0.0), max(ranges[name][1], 0.0)] for axis, name in axes.items()}


def height_scan(layout: Section, offset_m: float, clip: list[float] | None, scale: float) -> Section:
    """The term for `scale * clip(base z - ground z - offset_m)`."""
    channel = {
        "layer": "filled",
        "scale": -scale,
        "offset": -scale * offset_m,
        "clip": clip and sorted(scale * end for end in clip),
    }
    return {"term": "map", "layout": layout | {"channels": [channel]}}
