"""Draws each episode's robot from the recipe's ranges."""

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.robots.go2.joints import JOINTS, LEGS
from go2_deploy.robots.go2.model import LINKS
from go2_deploy.train.backends.physics import Dynamics, FixedContacts
from go2_deploy.train.world import Randomisation, World


def drawn(ranges: list[tuple[float, float]], shape: tuple[int, ...], rng: np.random.Generator) -> Floats:
    """From one range, or from one for each place along the last axis."""
    low, high = np.transpose(ranges)
    return rng.uniform(low, high, shape)


def _payloads(ranges: Randomisation, count: int, rng: np.random.Generator) -> tuple[Floats, Floats, Floats]:
    """Their masses, and what they add to the trunk's centre of mass and to its moments of inertia."""
    low, high = ranges.payload_kg
    shift_m = rng.uniform(-1, 1, (count, 3)) * ranges.centre_of_mass_shift_m
    if ranges.payload_at_m is None:
        payload_kg = low + (high - low) * rng.random(count) ** 2
        shift_m[:, 2] += 0.006 * payload_kg  # payloads ride on top
        return payload_kg, shift_m, np.zeros((count, 3))
    trunk = LINKS["base"]
    payload_kg = rng.uniform(low, high, count)
    away_m = drawn(ranges.payload_at_m, (count, 3), rng) - trunk.centre_of_mass_m
    placed_kg = np.maximum(payload_kg, 0)[:, None]  # a negative one only lightens the trunk
    share = placed_kg / (placed_kg + trunk.mass_kg)
    from_each_axis_m2 = np.square(away_m).sum(axis=1, keepdims=True) - np.square(away_m)
    return payload_kg, shift_m + share * away_m, share * trunk.mass_kg * from_each_axis_m2


def _within_their_ranges(
    ranges: Randomisation, nominal: dict[str, Floats], joints: dict[str, Floats], count: int, rng: np.random.Generator
) -> dict[str, Floats]:
    """`joints`, with the values that `joint_ranges` states drawn anew. A joint's own name outranks its part's."""
    if not ranges.joint_ranges:
        return joints
    whole = {}
    for key, usual in nominal.items():
        whole[key] = values = joints.get(key, np.tile(usual, (count, 1)))
        # A robot's hips and thighs are alike, and so are its knees.
        places = rng.random((count, 2))[:, [0, 0, 1] * len(LEGS)]
        places = np.clip(places + rng.uniform(-0.1, 0.1, values.shape), 0, 1)
        for joint, name in enumerate(JOINTS):
            stated = (getattr(ranges.joint_ranges.get(each), key, None) for each in (name, name.split("_")[1]))
            bounds = next(filter(None, stated), None)
            if bounds:
                values[:, joint] = bounds[0] + places[:, joint] * (bounds[1] - bounds[0])
    return whole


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
    payload_kg, shift_m, inertia = _payloads(ranges, count, rng)
    strength = rng.uniform(*ranges.motor_strength, count)
    per_motor = strength[:, None] * rng.uniform(0.95, 1.05, (count, 12))
    per_motor *= drawn(ranges.leg_strength, (count, len(LEGS)), rng).repeat(3, axis=1)
    joints: dict[str, Floats] = {}
    if world.motors == "ideal":
        joints["dry_friction"] = rng.uniform(*ranges.joint_friction_nm, (count, 1)).repeat(12, axis=1)
    else:
        for name, nominal in nominal_joints.items():
            # A robot's joints are alike, but not the same.
            joints[name] = nominal * (
                rng.uniform(*ranges.joint_scale, (count, 1)) * rng.uniform(0.85, 1.15, (count, 12))
            )
    joints = _within_their_ranges(ranges, nominal_joints, joints, count, rng)
    if ranges.stiff_share:
        stiff = rng.random(count) < ranges.stiff_share
        dry_nm = joints["dry_friction"]
        dry_nm[stiff] = dry_nm[stiff][:, 2::3].repeat(3, axis=1)
    summary = np.column_stack([friction * 2 - 1.6, spin, payload_kg / 3, per_motor.mean(axis=1) * 5 - 5])
    return Dynamics(friction, spin, elliptic, payload_kg, shift_m, inertia, per_motor, joints), summary
