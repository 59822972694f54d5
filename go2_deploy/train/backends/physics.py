"""All that the environment asks of a simulator. Arrays have a row for each robot, and joints in SDK2's order."""

from dataclasses import dataclass
from typing import Protocol

from go2_deploy.base.arrays import Bools, Floats, Indices
from go2_deploy.sim import _sim


@dataclass
class Dynamics:
    """How some robots differ from the nominal one."""

    friction: Floats
    spin_friction_scale: Floats
    """The factor on the feet's torsional and rolling friction, which may be zero."""
    elliptic_cone: Bools
    payload_kg: Floats
    centre_of_mass_shift_m: Floats
    added_inertia: Floats
    """(robots, 3): what the payload adds to the trunk's moments about x, y and z, in kg m^2."""
    strength: Floats
    """(robots, 12): the factor on each motor's torque."""
    joints: dict[str, Floats]
    """(robots, 12) values of `armature`, `viscous_friction` or `dry_friction`."""


@dataclass
class FixedContacts:
    """For a simulator that cannot draw these anew in each episode."""

    elliptic: Bools
    spinning: Bools


@dataclass
class Contacts:
    foot_force_n: Floats
    """(robots, 4, 3), in the world frame."""
    other: Floats
    """How many contacts are not a foot's."""


class Physics(Protocol):
    """The environment only reads these arrays, and they change as the robots move."""

    position: Floats
    quaternion: Floats
    velocity: Floats
    """In the world frame."""
    gyro: Floats
    joint_pos: Floats
    joint_vel: Floats
    torque: Floats
    capsules: Floats
    """(robots, shapes, 7): both ends and the radius of every collision shape."""
    is_foot_shape: Bools
    is_leg_shape: Bools
    joint_range_rad: Floats
    """(12, 2)."""
    nominal_joints: dict[str, Floats]
    """The twelve values of each key of `Dynamics.joints`."""

    @property
    def fixed_contacts(self) -> FixedContacts | None: ...

    @property
    def overflowed(self) -> Bools:
        """Those that the engine had no room for, perhaps because of another robot's contacts."""

    @property
    def foot_position(self) -> Floats:
        """A copy."""

    def set_dynamics(self, ids: Indices, dynamics: Dynamics) -> None: ...

    def place(self, ids: Indices, position: Floats, yaw_rad: Floats, joint_pos: Floats) -> None:
        """At rest."""

    def set_losses(self, ids: Indices, lost: Bools) -> None:
        """Mends these robots, and takes off the parts below the `lost` joints. Call it after `place`."""

    def fail(self, robot: int, joint: int, strength: float, locked: bool) -> None:
        """Leaves a motor this share of its torque, and may lock it where it is."""

    def push(self, ids: Indices, level_velocity: Floats) -> None:
        """Adds to the base's velocity."""

    def step(self, terrain: _sim.TerrainBatch, targets_rad: list[Floats]) -> list[Contacts]:
        """One policy period, in equal parts with a target each."""

    def diverged(self) -> Bools:
        """The robots whose simulation has blown up since they were placed."""
