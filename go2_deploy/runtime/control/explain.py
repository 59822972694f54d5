"""The core's states and refusals, in words."""

from go2_deploy._core import (
    Concern,
    Footing,
    Limit,
    MapState,
    Mode,
    Ownership,
    Runaway,
    Status,
    Telemetry,
    Trip,
    Verdict,
)
from go2_deploy.base.client import policy_names, present_policy
from go2_deploy.robots.catalogue import robot_of

TRIPS = {
    Trip.none: "no guard has tripped",
    Trip.operator_stop: "an operator asked for it",
    Trip.stale_state: "LowState stopped coming, froze or failed its CRC",
    Trip.invalid_state: "LowState held impossible values",
    Trip.tilt: "the robot tilted too far",
    Trip.joint_limit: "a joint stayed beyond its range",
    Trip.torque: "a joint stayed at its torque limit",
    Trip.invalid_action: "the policy gave a value that is not finite",
    Trip.late_inference: "the policy gave no answer in time",
    Trip.motor_error: "a motor reports an error",
    Trip.motor_lost: "a motor has dropped off its bus",
    Trip.second_writer: "another program wrote rt/lowcmd. The motors are damped whenever it is quiet",
    Trip.guardian: "the controller stalled, so the guardian damps the motors until it is restarted",
    Trip.write_failed: "LowCmd could not be sent",
    Trip.command_timeout: "the robot reports that it gets no LowCmd",
    Trip.still_down: "the robot could not get up",
    Trip.no_plan: "the MPC found no plan in time",
    Trip.collapsed: "the robot has collapsed",
    Trip.motor_dead: "a motor gives no torque",
}

VERDICTS = {
    Verdict.accepted: "accepted",
    Verdict.wrong_mode: "not possible in the present mode",
    Verdict.in_emergency: "the emergency stop is latched; reset it first",
    Verdict.no_state: "there is no LowState from the robot",
    Verdict.tilted: "the robot is tilted too far to stand up. Ask it to get up",
    Verdict.uneven_ground: "the ground is not level, so the policy keeps balancing",
    Verdict.not_owner: "this controller does not own rt/lowcmd",
    Verdict.unfit: "a motor is faulty or too hot, the battery is too low, or the guardian is gone",
    Verdict.no_remote: "the remote is not connected, and it is your emergency stop. Switch it on",
    Verdict.shadow: "a shadow run sends nothing, not even a stop. Use the remote",
    Verdict.edge_beside: "stairs, a ledge or a wall are beside the robot, so it will not roll. Set it upright by hand",
    Verdict.on_stairs: "the robot lies on stairs, a slope or a brink, and would tumble. Lay it on level ground by hand",
    Verdict.cannot_lie: "this robot cannot lie down. Halt it, and support it before an emergency stop",
    Verdict.no_such_policy: "the controller has no such policy",
    Verdict.moving: "the robot is moving, and policies are switched only at rest. Halt it, or ask it to stand",
    Verdict.beyond_abilities: "that policy cannot take the ground under the robot. Walk it onto level ground first",
    Verdict.no_map: "that policy needs the map, which is lost, and it has no fallback",
    Verdict.helper_drives: "the robot is damaged or has been rescued. Lay it down and reset it first",
}

RUNAWAYS = {
    Runaway.speeding: "the policy ran well over its command",
    Runaway.shaking: "the policy shook the joints",
    Runaway.rocking: "the policy rocked the body ever more",
    Runaway.straining: "the policy kept a joint at its torque limit",
}


LIMITS = {
    Limit.none: "as requested",
    Limit.accelerating: "limited by the acceleration",
    Limit.clamped: "clamped to the allowed range",
    Limit.degraded: "slowed, since the map is not trusted",
    Limit.uneven_ground: "slowed, since the map shows no long stretch of level ground",
    Limit.timed_out: "no recent command",
    Limit.map_lost: "halted, since the map is lost",
    Limit.remote_lost: "halted, since the remote is lost",
    Limit.halted: "halted until it is resumed",
    Limit.not_walking: "the policy is not running",
    Limit.lifted: "halted, since the robot is lifted or has just been set down",
    Limit.limping: "slowed, since the robot is damaged",
    Limit.ledge: "stopped at a ledge, since the map shows nothing to step on that way",
    Limit.obstacle: "stopped at a step or a wall that is too high for it",
    Limit.gap: "stopped at a gap that is too wide for it",
    Limit.unseen: "stopped before ground that it has not seen",
    Limit.blocked: "blocked, so it has stopped pushing that way",
    Limit.rescued: "slowed, since the rescue policy drives",
    Limit.unseen_slowly: "slowed, since it has not seen that ground",
    Limit.switching: "held still, while another policy takes over",
}
STOPPED_SHORT = (Limit.ledge, Limit.obstacle, Limit.gap, Limit.unseen, Limit.blocked)
"""It will not go the way that it is asked to, and can go another."""
_WITHOUT_MAP = {Limit.map_lost: "halted", Limit.degraded: "slow"}


def concerns(status: Status) -> list[str]:
    """What will stop the robot if nothing is done, or is stopping it."""
    health = status.state.health
    notes = []
    for concern, note in (
        (status.heat, f"a motor is at {max(health.temperature_c)} C"),
        (status.battery, f"the battery is at {health.battery_percent} %"),
    ):
        if concern != Concern.none:
            notes.append(f"must rest: {note}" if concern == Concern.must_rest else note)
    if status.ownership == Ownership.unguarded:
        notes.append("must rest: the guardian is gone")
    if status.mode in (Mode.standing, Mode.walking) and status.odometry.footing != Footing.firm:
        notes.append("its feet are sliding" if status.odometry.footing == Footing.sliding else "it is off its feet")
    failed = robot_of(status.robot).names_in(status.damage.failed)
    if failed:
        notes.append(f"ALARM: no torque from {', '.join(failed)}")
    if status.fallback_failed:
        notes.append("the fallback policy gives values that are not finite")
    if status.walker_failed:
        notes.append("the policy gives values that are not finite, so its fallback drives")
    if status.runaway != Runaway.none:
        notes.append(f"ALARM: rescued, since {RUNAWAYS[status.runaway]}")
    if status.command.limit in STOPPED_SHORT:
        notes.append(LIMITS[status.command.limit].partition(",")[0])
    return notes + ["the remote is lost"] * status.remote_lost


def policy_among_several(telemetry: Telemetry) -> str:
    """The one that has the robot. Empty if there is no other, since its name then goes without saying."""
    return present_policy(telemetry) if len(policy_names(telemetry)) > 1 else ""


def situation(telemetry: Telemetry) -> str:
    notes = [condition(telemetry.status, policy_among_several(telemetry))]
    if telemetry.stop_held and telemetry.status.ownership == Ownership.shadow:
        notes.append(f"but {VERDICTS[Verdict.shadow]}")
    elif telemetry.stop_held:
        notes.append("and it cannot be reset until cmd_emergency_stop is false")
    elif telemetry.heartbeat_missing:
        notes.append("cmd_vel is ignored without cmd_heartbeat")
    return ", ".join(notes)


def condition(status: Status, policy: str = "") -> str:
    """The mode, and whatever about it an operator should know."""
    if status.mode == Mode.emergency:
        dead = robot_of(status.robot).names_in(status.damage.failed) if status.trip == Trip.motor_dead else []
        return f"EMERGENCY STOP: {TRIPS[status.trip]}" + f" ({', '.join(dead)})" * bool(dead)
    notes = [status.mode.name.replace("_", " ")]
    if status.ownership == Ownership.shadow:
        notes.insert(0, "SHADOW")
    if policy:
        notes.append(f"policy {policy}")
    if status.switching:
        notes.append("switching")
    if not status.has_state:
        notes.append("no LowState")
    if status.holding_on_uneven_ground:
        notes.append("ALARM: holding on uneven ground")
    elif status.halted:
        notes.append("halted")
    if status.limping:
        notes.append("limping")
    elif status.mode == Mode.walking and status.map in (MapState.stale, MapState.unseen):
        cause = "the map is stale" if status.map == MapState.stale else "the way is not mapped"
        action = "blind" if status.degraded else _WITHOUT_MAP.get(status.command.limit)
        notes.append(f"{action}, since {cause}" if action else cause)
    return ", ".join(notes + concerns(status))
