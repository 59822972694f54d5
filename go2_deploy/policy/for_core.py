"""Turns a validated description into the core's typed struct."""

import math

from go2_deploy import _core
from go2_deploy.policy.description import AXES, Commands, Description, Input, Joint, MapLayout, Postures, Term
from go2_deploy.robots.catalogue import ROBOTS, Robot


def _interval(bounds: tuple[float, float] | None) -> _core.Interval:
    return _core.Interval(*(bounds or ()))


def command_ranges(commands: Commands) -> _core.CommandRanges:
    axes = (commands.vx, commands.vy, commands.wz, commands.swing_height_m)
    return _core.CommandRanges(*map(_interval, axes), commands.default_swing_height_m, commands.uneven_speed or 0)


def posture_ranges(postures: Postures | None) -> _core.PostureRanges:
    return _core.PostureRanges(**{name: _interval(bounds) for name, bounds in postures or ()})


def map_layout(layout: MapLayout) -> _core.MapLayout:
    return _core.MapLayout(
        layout.cells_x,
        layout.cells_y,
        layout.cell_m,
        *layout.centre_m,
        x_fastest=layout.fastest == "x",
        channels_last=layout.channels_last,
        channels=[
            _core.MapChannel(_core.Layer[c.layer], c.scale, c.offset, _interval(c.clip)) for c in layout.channels
        ],
    )


def _term(term: Term, owner: Input, externals: dict[str, int], robot: Robot) -> _core.TermSpec:
    spec = _core.TermSpec(term=_core.Term[term.term], ages=owner.ages_of(term))
    if term.layout:
        spec.map = map_layout(term.layout)
        return spec
    spec.scale = scales = term.values or term.scale * (term.size // len(term.scale))
    offsets = term.offset * (term.size // len(term.offset))
    spec.offset = offsets if any(offsets) else []
    if term.clip and term.clip_first:
        # The core scales first; clipping first is the same with the bounds scaled too.
        spec.clip = [
            _core.Interval(*sorted(bound * scale + offset for bound in term.clip))
            for scale, offset in zip(scales, offsets, strict=True)
        ]
    else:
        spec.clip = [_interval(term.clip)] * term.size
    spec.point_m = _core.Vec3(*term.point_m)
    spec.period_s = term.period_s or 1.0
    spec.still_below = term.still_below
    spec.wake_speed = term.wake_speed or 0.0
    spec.quickening_s_per_m = term.quickening_s_per_m
    feet = [robot.legs.index(leg) for leg in term.legs] if term.term == "foot_contact" else []
    spec.feet = [*feet, *range(len(feet), 4)]
    spec.phases = [*(term.phases or ()), 0, 0, 0, 0][:4]
    if term.axes != AXES:
        spec.picked = [AXES.index(axis) for axis in term.axes]
    elif (feet or term.phases) and term.size < 4:
        spec.picked = list(range(term.size))
    spec.sawtooth = term.wave == "sawtooth"
    spec.still_value = term.still_value
    spec.restarts = term.restarts
    if term.name:
        spec.first_external = sum(list(externals.values())[: list(externals).index(term.name)])
    if term.trim:
        spec.trim = _core.TrimSpec(**term.trim.model_dump())
    return spec


def _joint(joint: Joint, robot: Robot) -> _core.JointSpec:
    return _core.JointSpec(
        motor=robot.joints.index(joint.name),
        default_rad=joint.default_rad,
        action_offset_rad=joint.default_rad if joint.action_offset_rad is None else joint.action_offset_rad,
        action_scale=joint.action_scale,
        kp=joint.kp,
        kd=joint.kd,
        torque_limit_nm=joint.torque_limit_nm or math.inf,
        action_clip=_interval(joint.action_clip),
        target_clip_rad=_interval(joint.target_clip_rad),
        target_smoothing=joint.target_smoothing,
    )


def _held(description: Description, robot: Robot) -> list[_core.JointSpec]:
    """The joints that it does not drive stay as the robot starts, unless it says otherwise."""
    driven = {joint.name for joint in description.joints}
    given = {each.name: each for each in description.held_joints}
    held = []
    for motor, (name, (kp, kd)) in enumerate(zip(robot.joints, robot.hold_gains, strict=False)):
        if name not in driven:
            own = given[name].model_dump(exclude={"name"}, exclude_none=True) if name in given else {}
            usual = {"default_rad": robot.start_pose_rad[motor], "kp": kp, "kd": kd}
            held.append(_core.JointSpec(motor, torque_limit_nm=math.inf, **usual | own))
    return held


def policy_spec(description: Description, model: _core.ModelSpec) -> _core.PolicySpec:
    robot = ROBOTS[description.robot]
    return _core.PolicySpec(
        period_s=description.period_s,
        action_delay_s=description.action_delay_s,
        joints=[_joint(joint, robot) for joint in description.joints],
        held=_held(description, robot),
        commands=command_ranges(description.commands),
        inputs=[
            _core.InputSpec(
                terms=[_term(term, each, description.externals(), robot) for term in each.terms],
                by_frame=each.history_grouping == "frame",
                start_zero=each.history_start == "zeros",
            )
            for each in description.inputs
        ],
        model=model,
        abilities=_core.Abilities(**description.abilities.model_dump()),
        postures=posture_ranges(description.postures),
        shares_load=description.shares_load,
    )
