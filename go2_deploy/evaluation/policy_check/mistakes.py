"""The usual mistakes in a description, as the corrections that would undo them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from go2_deploy.evaluation.policy_check import usual
from go2_deploy.policy.description import Description, Term
from go2_deploy.robots.catalogue import GO2, ROBOTS

_SCALES = {
    "base_lin_vel": ([1.0], [2.0]),
    "base_ang_vel": ([1.0], [0.25], [0.2]),
    "projected_gravity": ([1.0], [-1.0]),
    "velocity_command": ([1.0], [2.0, 2.0, 0.25]),
    "joint_pos": ([1.0],),
    "joint_vel": ([1.0], [0.05], [0.1]),
    "last_action": ([1.0],),
}


@dataclass(frozen=True)
class Correction:
    mistake: str
    change: str
    description: Description


def _with_joints(description: Description, changes: list[dict[str, Any]]) -> Description:
    joints = [joint.model_copy(update=change) for joint, change in zip(description.joints, changes, strict=True)]
    return description.model_copy(update={"joints": joints})


def _with_inputs(description: Description, **change: Any) -> Description:
    return description.model_copy(update={"inputs": [each.model_copy(update=change) for each in description.inputs]})


def _with_terms(description: Description, changed: dict[int, Term]) -> Description:
    """`changed` has the new terms by the `id` of the old."""
    inputs = [
        each.model_copy(update={"terms": [changed.get(id(term), term) for term in each.terms]})
        for each in description.inputs
    ]
    return description.model_copy(update={"inputs": inputs})


def _joint_orders(description: Description) -> Iterator[tuple[str, Description]]:
    by_name = {joint.name: joint for joint in description.joints}
    robot = ROBOTS[description.robot]
    for name, whole in (usual.ORDERS if robot is GO2 else robot.joint_orders).items():
        order = [each for each in whole if each in by_name]
        yield (
            f"list the joints in {name} order",
            description.model_copy(update={"joints": [by_name[each] for each in order]}),
        )
        yield (
            f"rename the joints to {name} order, leaving their values in place",
            _with_joints(description, [{"name": each} for each in order]),
        )
    driven = [name for name in robot.joints if name in by_name]
    inverse = [driven[list(by_name).index(name)] for name in driven]
    yield "apply the joint map the other way round", _with_joints(description, [{"name": each} for each in inverse])


def _posed(description: Description, angles: list[float]) -> Description:
    return _with_joints(description, [{"default_rad": angle, "action_offset_rad": None} for angle in angles])


def other_hip_sign(description: Description) -> Correction:
    angles = [-joint.default_rad if "hip" in joint.name else joint.default_rad for joint in description.joints]
    return Correction("default pose", "change the sign of the hips' default angles", _posed(description, angles))


def _poses(description: Description) -> Iterator[tuple[str, Description]]:

    flipped = other_hip_sign(description)
    yield flipped.change, flipped.description
    for name, (hip, front, rear, calf) in usual.POSES.items():
        angles = usual.pose(name)
        yield (
            f"use {name} default pose (left hip {hip:g}, thighs {front:g} and {rear:g}, calf {calf:g})",
            _posed(description, [angles[j.name] for j in description.joints]),
        )


def _scales(description: Description) -> Iterator[tuple[str, Description]]:
    terms = [term for each in description.inputs for term in each.terms]
    for term in terms:
        for scale in _SCALES.get(term.term, ()):
            if scale * (term.size // len(scale)) != term.scale * (term.size // len(term.scale)):
                change = {id(term): term.model_copy(update={"scale": scale})}
                yield (
                    f"scale {term.term} by {', '.join(f'{value:g}' for value in scale)}",
                    _with_terms(description, change),
                )
    for name, scales in usual.SCALE_SETS.items():
        changes = {
            id(term): term.model_copy(update={"scale": scales.get(term.term, [1.0])})
            for term in terms
            if term.term in _SCALES
        }
        yield f"use {name} for all the terms", _with_terms(description, changes)


def _histories(description: Description) -> Iterator[tuple[str, Description]]:
    terms = [term for each in description.inputs for term in each.terms]
    if all(term.frames == 1 for term in terms):
        return
    reversed_ages = _with_terms(
        description, {id(term): term.model_copy(update={"ages": term.ages[::-1]}) for term in terms if term.ages}
    )
    first = description.inputs[0]
    for grouping in (
        ("term", "frame") if all(len({t.frames for t in each.terms}) == 1 for each in description.inputs) else ("term",)
    ):
        for order in ("oldest_first", "newest_first"):
            base = description if order == first.history_order else reversed_ages
            what = "in reverse" if base != description else order.replace("_", " ")
            yield (
                f"give the history by {grouping}, {what}",
                _with_inputs(base, history_grouping=grouping, history_order=order),
            )


def _action_scales(description: Description) -> Iterator[tuple[str, Description]]:
    for hip, other in usual.ACTION_SCALES:
        changes = [{"action_scale": hip if "hip" in joint.name else other} for joint in description.joints]
        yield (
            f"scale the actions by {other:g}" + (f", and the hips' by {hip:g}" if hip != other else ""),
            _with_joints(description, changes),
        )


def _gains(description: Description) -> Iterator[tuple[str, Description]]:
    for kp, kd in usual.GAINS:
        yield (
            f"use kp {kp:g} and kd {kd:g}",
            _with_joints(description, [{"kp": kp, "kd": kd}] * len(description.joints)),
        )


_MISTAKES = {
    "joint order": _joint_orders,
    "default pose": _poses,
    "observation scale": _scales,
    "history order": _histories,
    "action scale": _action_scales,
    "gains": _gains,
}


def corrections(description: Description) -> list[Correction]:
    """Each correction changes one thing, and no two give the same description."""
    found: list[Correction] = []
    for mistake, undo in _MISTAKES.items():
        for change, corrected in (
            undo(description) if description.robot == GO2.name or undo not in (_poses, _gains) else ()
        ):
            if corrected != description and all(corrected != other.description for other in found):
                found.append(Correction(mistake, change, corrected))
    return found
