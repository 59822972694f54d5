"""`diagnostics`: how the controller, the map, the motors and the publishers of commands are doing."""

from diagnostic_msgs.msg import DiagnosticArray, DiagnosticStatus, KeyValue
from std_msgs.msg import Header

from go2_deploy._core import Concern, MapState, Mode, Runaway, Telemetry
from go2_deploy.base.client import policy_names, present_policy
from go2_deploy.robots.catalogue import robot_of
from go2_deploy.runtime.control.explain import concerns, situation

OK = DiagnosticStatus.OK
WARN = DiagnosticStatus.WARN
ERROR = DiagnosticStatus.ERROR
STALE = DiagnosticStatus.STALE


def _entry(name: str, level: bytes, message: str, **values: object) -> DiagnosticStatus:
    pairs = [
        KeyValue(key=key, value=f"{value:.3f}" if isinstance(value, float) else str(value))
        for key, value in values.items()
    ]
    return DiagnosticStatus(level=level, name=f"go2: {name}", message=message, hardware_id="go2", values=pairs)


def _of_controller(telemetry: Telemetry) -> list[DiagnosticStatus]:
    status = telemetry.status
    loop = telemetry.loop
    failed = status.mode == Mode.emergency or not status.has_state or status.runaway != Runaway.none
    troubled = status.holding_on_uneven_ground or status.degraded or concerns(status) or telemetry.heartbeat_missing
    robot = robot_of(status.robot)
    temperatures = dict(zip(robot.joints, robot.each(status.state.health.temperature_c), strict=True))
    hottest = max(temperatures, key=temperatures.__getitem__)
    heat = (
        f"{hottest} is the hottest, at {temperatures[hottest]} C"
        if temperatures[hottest]
        else "no temperatures reported"
    )
    return [
        _entry(
            "controller",
            ERROR if failed else WARN if troubled else OK,
            situation(telemetry),
            mode=status.mode.name,
            guard=status.trip.name,
            policy=present_policy(telemetry),
            policies=", ".join(policy_names(telemetry)),
            driver=status.driver.name,
            limit=status.command.limit.name,
            runaway=status.runaway.name,
            ground=status.ground.name,
            degraded=status.degraded,
            footing=status.odometry.footing.name,
            guarded=telemetry.guarded,
            late_ticks=loop.late_ticks,
            worst_lateness_s=loop.worst_lateness_s,
            late_results=status.late_results,
            rejected_states=status.rejected_states,
        ),
        _entry(
            "map",
            OK if status.map in (MapState.good, MapState.unused) else WARN,
            status.map.name,
            map_age_s=status.map_age_s,
            coverage=status.map_coverage,
        ),
        _entry("motors", OK if status.heat == Concern.none else WARN, heat, **temperatures),
    ]


def diagnostics(
    header: Header, telemetry: Telemetry | None, problems: list[str], counts: dict[str, int]
) -> DiagnosticArray:
    entries = _of_controller(telemetry) if telemetry else [_entry("controller", STALE, "not answering")]
    return DiagnosticArray(
        header=header,
        status=[*entries, _entry("commands", WARN if problems else OK, " ".join(problems) or "ok", **counts)],
    )
