"""The core's states and refusals, in words."""

from go2_deploy._core import Limit, MapState, Mode, Status, Trip, Verdict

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
}

VERDICTS = {
    Verdict.accepted: "accepted",
    Verdict.wrong_mode: "not possible in the present mode",
    Verdict.in_emergency: "the emergency stop is latched; reset it first",
    Verdict.no_state: "there is no LowState from the robot",
    Verdict.tilted: "the robot is tilted too far to stand up",
    Verdict.uneven_ground: "the ground is not level, so the policy keeps balancing",
}


LIMITS = {
    Limit.none: "as requested",
    Limit.accelerating: "limited by the acceleration",
    Limit.clamped: "clamped to the allowed range",
    Limit.degraded: "slowed, since the map is not trusted",
    Limit.timed_out: "no recent command",
    Limit.map_lost: "halted, since the map is lost",
    Limit.halted: "halted by an operator",
    Limit.not_walking: "the policy is not running",
}


def condition(status: Status) -> str:
    """The mode, and whatever about it an operator should know."""
    if status.mode == Mode.emergency:
        return f"EMERGENCY STOP: {TRIPS[status.trip]}"
    notes = [status.mode.name.replace("_", " ")]
    if not status.has_state:
        notes.append("no LowState")
    if status.holding_on_uneven_ground:
        notes.append("ALARM: holding on uneven ground")
    elif status.halted:
        notes.append("halted")
    if status.mode == Mode.walking and status.map in (MapState.stale, MapState.unseen):
        cause = "the map is stale" if status.map == MapState.stale else "the way is not mapped"
        action = "blind" if status.degraded else "halted" if status.command.limit == Limit.map_lost else "slow"
        notes.append(f"{action}, since {cause}")
    return ", ".join(notes)
