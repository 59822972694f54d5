"""Draws each episode's robot from the recipe's ranges."""

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.train.backends.physics import Dynamics, FixedContacts
from go2_deploy.train.recipe import World


def draw(
    world: World,
    nominal_joints: dict[str, Floats],
    count: int,
    rng: np.random.Generator,
    fixed: FixedContacts | None = None,
) -> tuple[Dynamics, Floats]:
    """The dynamics, and a summary of them at about unit size for the critic."""
    ranges = world.randomise
    friction = rng.uniform(*ranges.friction, count)
    spin = rng.uniform(*ranges.spin_friction_scale, count)
    spin *= fixed.spinning if fixed else rng.random(count) < ranges.spin_friction_share
    elliptic = fixed.elliptic if fixed else rng.random(count) < ranges.elliptic_cone_share
    low, high = ranges.payload_kg
    payload_kg = low + (high - low) * rng.random(count) ** 2
    shift_m = rng.uniform(-1, 1, (count, 3)) * ranges.centre_of_mass_shift_m
    shift_m[:, 2] += 0.006 * payload_kg  # payloads ride on top
    strength = rng.uniform(*ranges.motor_strength, count)
    per_motor = strength[:, None] * rng.uniform(0.95, 1.05, (count, 12))
    joints: dict[str, Floats] = {}
    if world.motors == "ideal":
        joints["dry_friction"] = rng.uniform(*ranges.joint_friction_nm, (count, 1)).repeat(12, axis=1)
    else:
        for name, nominal in nominal_joints.items():
            # A robot's joints are alike, but not the same.
            joints[name] = nominal * (
                rng.uniform(*ranges.joint_scale, (count, 1)) * rng.uniform(0.85, 1.15, (count, 12))
            )
    if ranges.stiff_share:
        stiff, dry_nm = rng.random(count) < ranges.stiff_share, joints["dry_friction"]
        dry_nm[stiff] = dry_nm[stiff][:, 2::3].repeat(3, axis=1)
    summary = np.column_stack([friction * 2 - 1.6, spin, payload_kg / 3, strength * 5 - 5])
    return Dynamics(friction, spin, elliptic, payload_kg, shift_m, per_motor, joints), summary
