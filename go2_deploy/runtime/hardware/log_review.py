"""`go2 replay` of a rosbag: what the estimator, the guards and the doctor would have made of that robot."""

import math
from collections.abc import Iterator
from dataclasses import asdict
from pathlib import Path
from typing import Any

from go2_deploy import _core
from go2_deploy._core import Concern, Footing, Runaway, Trip
from go2_deploy.base.settings import Settings
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording.bag import Bag
from go2_deploy.recording.shadowed_bag import for_a_log
from go2_deploy.robots.catalogue import GO2
from go2_deploy.runtime.control.explain import RUNAWAYS, TRIPS
from go2_deploy.runtime.hardware.doctor import Doctor, Finding, as_lines

_ONE_EVENT_S = 2.0
"""The same cause again within this time is the same event."""
_FINDS_ITS_FEET_S = 0.3
"""The estimator begins with no foot on the ground."""
_CHORD_S = 0.7
"""About a stride. A path of such chords leaves out the trunk's sway."""


def _events(run: _core.ShadowRun, status: _core.Status) -> Iterator[tuple[str, str, str]]:
    """The list that each belongs in, its cause, and that in words."""
    if status.trip != Trip.none:
        yield "trips", status.trip.name, TRIPS[status.trip]
    if run.runaway() != Runaway.none:
        yield "rescues", run.runaway().name, RUNAWAYS[run.runaway()]
    if status.heat != Concern.none:
        yield "alarms", "heat", "a motor is hot"
    if status.battery != Concern.none:
        yield "alarms", "battery", "the battery is low"
    if status.odometry.footing == Footing.lifted and status.state_time_s > _FINDS_ITS_FEET_S:
        yield "alarms", "lifted", "the robot is off its feet"
    for joint in GO2.names_in(run.dead()) if run.dead() else ():
        yield "trips", Trip.motor_dead.name, f"{joint} gives no torque"


def review(path: Path, lineup: Lineup, settings: Settings) -> dict[str, Any]:
    """Each LowState arrives when the recorder got it, as it would have at our controller."""
    bag = Bag(path)
    settings = for_a_log(settings)
    run = _core.ShadowRun(GO2.kind, settings.core(), lineup.core(), None)  # type: ignore[arg-type]  # the stub omits None
    found: dict[str, list[dict[str, Any]]] = {"trips": [], "rescues": [], "alarms": []}
    last_seen_s: dict[str, float] = {}
    places = {0: (0.0, 0.0)}
    sliding = 0
    for time_s, state, command in bag.steps(bag.arrivals_s):
        run.step(time_s, state, command)
        status = run.status()
        for kind, cause, words in _events(run, status):
            if time_s - last_seen_s.get(words, -math.inf) > _ONE_EVENT_S:
                found[kind].append({"time_s": round(time_s, 3), "cause": cause, "why": words})
            last_seen_s[words] = time_s
        position = status.odometry.pose.position
        places[math.ceil(time_s / _CHORD_S)] = (position.x, position.y)
        sliding += state is not None and status.odometry.footing == Footing.sliding
    path_m = list(places.values())
    findings = Doctor(settings, lineup, hardware=False).examine_log(bag)
    return {
        "format": 1,
        "duration_s": float(bag.arrivals_s[-1]),
        "states": len(bag),
        "has_commands": bag.has_commands,
        **found,
        "sliding_share": sliding / len(bag),
        "distance_m": sum(map(math.dist, path_m, path_m[1:])),
        "end_position_m": [position.x, position.y, position.z],
        "findings": [asdict(each) for each in findings],
    }


def would_have_failed(report: dict[str, Any]) -> bool:
    return bool(report["trips"] or report["rescues"] or any(each["level"] == "failed" for each in report["findings"]))


def in_words(report: dict[str, Any]) -> Iterator[str]:
    yield as_lines([Finding(**each) for each in report["findings"]]) + "\n"
    yield (
        f"In {report['duration_s']:.1f} s the odometry counts {report['distance_m']:.2f} m, "
        f"and says that the feet slide for {report['sliding_share']:.0%} of the time."
    )
    verbs = {"trips": "a guard would have tripped", "rescues": "a rescue would have begun", "alarms": "a warning"}
    for kind, verb in verbs.items():
        for event in report[kind]:
            yield f"At {event['time_s']:.2f} s, {verb}: {event['why']}."
    if not any(report[kind] for kind in verbs):
        yield "No guard would have tripped, and nothing would have raised an alarm."
