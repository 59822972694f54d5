"""Each table of results.md that is measured, as rows of text."""

import re
import statistics
from collections.abc import Callable
from pathlib import Path

from result_runs import CARDS, ON_THE_FLEET, Row, Runs, bench, settled_heat_c

from go2_deploy.policy.bundle import load_bundle

Table = list[list[str]]

_OURS = ("student", "blind")
_SUITES = {
    "route": "One route of 34.5 m",
    "stop-and-go": "Stopping and starting on stairs",
    "building": "Steep, narrow, open, uneven or turning stairs",
    "tracking": "Following commands within 5 %",
    "perception": "A map that is late, partial, wrong or gone",
    "pushes": "Shoves of 0.5 to 3 m/s",
    "robustness": "Other friction, weak motors, latency and noise",
    "loaded": "`main` with 5 kg, in front or behind",
    "actuators": "Joints from the ideal to the stiffest measured",
    "standing": "Holding still on slopes, stairs and a moving deck",
    "swing": "Lifting the feet over thresholds",
    "gaps": "Trenches of 10 to 20 cm",
    "slots": "Slots of 5 cm, at 0.3 m/s",
    "speed": "Running, slowing for stairs, and stopping on them",
}
_COMMANDS = {
    "0.1 m/s forward": ("flat, vx +0.1", "speed_share"),
    "0.5 m/s forward": ("flat, vx +0.5", "speed_share"),
    "0.5 m/s backward": ("flat, vx -0.5", "speed_share"),
    "0.4 m/s sideways": ("flat, vy +0.4", "speed_share"),
    "A turn of 0.3 rad/s": ("flat, wz +0.3", "yaw_rate_share"),
    "A turn of 0.8 rad/s": ("flat, wz +0.8", "yaw_rate_share"),
}
_OTHERS = (
    ("student", "get-up", "Walking again within 8 s of a drop in a random pose"),
    ("student", "motor-faults", "Handing over to `limp` when a motor dies"),
    ("student", "decisions", "Random commands, requests and faults near stairs and gaps"),
    ("limp", "damage", "Walking without a calf or a leg"),
    ("limp", "limping", "The same, with turns, a ramp and thresholds"),
    ("limp", "bad-motors", "Walking with a dead, locked or weak motor"),
    ("mpc", "baseline", "Low obstacles, slow stairs, speeds and light pushes"),
    ("mpc", "main", "The main suite, whose stairs it refuses"),
    ("g1-mpc", "g1", "Commands, pushes and a ramp, on the G1"),
)
_FAULTS = {
    "The state stops, freezes or is corrupt": ("Damping", r"(stale|frozen|bad_crc)"),
    "A tilt, an impossible state, a motor's error or the remote's stop": (
        "Damping",
        r"(tilt|invalid|motor_e|remote_s)",
    ),
    "A motor loses its frames, or the robot misses our commands": ("Damping", r"(motor_lost|command_timeout)"),
    "A joint stays beyond its range": ("Damping", r"joint_limit"),
    "A joint stays at its torque limit": ("Damping", r"torque"),
    "Another program sends a motor command": ("Damping", r"stray_command"),
    "The controller is killed or freezes": ("Damping, by the guardian", r"SIG"),
    "The remote is lost": ("A halt", r"remote_lost"),
    "A motor is hot, or the battery is empty": ("Lying down", r"(hot|empty_battery)"),
}
_SPEEDS = {
    "One step of `student` and its fallback": r"policy tick$",
    "That step, over ONNX Runtime alone": r"policy tick / bare",
    "Memory allocations in the live loop": r"allocations in the live loop",
    "Lateness of the control loop, p99": r"loop lateness, p99",
    "The controller's CPU, over a Python loop's on Unitree's SDK": r"controller / Python loop",
    "The stack's CPU, without the viewer": r"whole stack, CPU",
    "The stack's memory": r"whole stack, memory",
    "Time from `/cmd_vel` to the controller, p99": r"/cmd_vel to the controller, p99",
    "Speed of a trial of `student`": r"lockstep, student",
    "That speed, over MuJoCo's alone": r"lockstep / bare mj_step, student",
    "Speed with a planner's scan at 10 Hz, over a plain trial's": r"with a scan at 10 Hz / plain trial",
    "Speed of `go2 up --speed max`": r"--speed max$",
    "One plan of `mpc`, median": r"mpc: writing and solving",
    "Training's collection without the lidar, over MuJoCo's speed": r"collection without the lidar /",
    "The same with the lidar": r"collection with the lidar /",
}


def _percent(share: float) -> str:
    return f"{100 * share:.0f} %"


def _named(policies: tuple[str, ...]) -> list[str]:
    return [f"`{Path(policy).name}`" for policy in policies]


def _falls(total: Row) -> int:
    return int(total["outcomes"].get("fell", 0))


def _passes(total: Row) -> str:
    return f"{total['passed']} ({_falls(total)})" if _falls(total) else str(total["passed"])


def _row_of_passes(totals: list[Row]) -> list[str]:
    return [str(totals[0]["runs"]), *map(_passes, totals)]


def main(runs: Runs) -> Table:
    policies = (*_OURS, runs.peer)
    totals = [runs.suite(policy, "main") for policy in policies]
    ladders = [runs.suite(policy, "ladder")["ladders"] for policy in policies]
    measures: dict[str, Callable[[Row], str]] = {
        "Runs that crossed, of 65": lambda total: str(total["outcomes"].get("crossed", 0)),
        "Runs that passed, of 65": lambda total: str(total["passed"]),
        "Share of the commanded speed": lambda total: _percent(total["mean"]["speed_share"]),
        "Kicks in a run": lambda total: f"{total['mean']['kicks']:.1f}",
        "Error of the estimated velocity, RMS": lambda total: f"{total['mean']['estimator_error']:.2f} m/s",
        "Joint torque, RMS": lambda total: f"{total['mean']['torque_rms_nm']:.1f} N m",
        "Jitter of the joint targets, RMS": lambda total: f"{total['mean']['action_jitter_rad']:.3f} rad",
    }
    return [
        ["Measure", *_named(policies)],
        *([name, *map(cell, totals)] for name, cell in measures.items()),
        *([f"Highest step {way}", *(_rise(each[way]) for each in ladders)] for way in ("up", "down")),
    ]


def _rise(condition: str | None) -> str:
    return f"{100 * float(condition.split()[1]):.0f} cm" if condition else "None"


def suites(runs: Runs) -> Table:
    policies = (*_OURS, runs.peer)
    rows = [
        [f"`{suite}`", about, *_row_of_passes([runs.suite(policy, suite) for policy in policies])]
        for suite, about in _SUITES.items()
    ]
    return [["Suite", "What it tries", "Runs", *_named(policies)], *rows]


def fleet(runs: Runs) -> Table:
    policies = (*_OURS, runs.peer)
    rows = [
        [f"`{suite}`", *_row_of_passes([runs.suite(policy, suite, *ON_THE_FLEET) for policy in policies])]
        for suite in ("main", "building", "route", "stop-and-go", "standing")
    ]
    return [["Suite", "Runs", *_named(policies)], *rows]


def tracking(runs: Runs) -> Table:
    policies = ("student", runs.untrimmed("student"), runs.untrimmed("blind"), runs.peer)
    results = [runs.suite(policy, "tracking")["conditions"] for policy in policies]
    rows = [
        [command, *(_percent(each[condition]["mean"][metric]) for each in results)]
        for command, (condition, metric) in _COMMANDS.items()
    ]
    return [["Command", "`student`", "`student` without trim", "`blind` without trim", *_named(policies[-1:])], *rows]


def _heat(policy: str, scene: str, halt_after_m: float | None) -> str:
    settled_c = [settled_heat_c(policy, scene, seed, halt_after_m) for seed in range(1000, 1005)]
    upright_c = [each for each in settled_c if each is not None]
    falls = len(settled_c) - len(upright_c)
    return f"{statistics.median(upright_c):.0f} ({max(upright_c):.0f})" + f", and {falls} fell" * bool(falls)


def heat(runs: Runs) -> Table:
    policies = (*_OURS, runs.peer)
    cases = {
        "Walking on the level at 0.5 m/s": ("flat", None),
        "Halted on the level": ("flat", 1.0),
        "Halted on the way up stairs": ("stairs_up", 2.3),
        "Halted on the way down": ("stairs_down", 2.3),
    }
    rows = [[name, *(_heat(policy, *case) for policy in policies)] for name, case in cases.items()]
    return [["With 4 kg", *_named(policies)], *rows]


def others(runs: Runs) -> Table:
    rows = [
        [f"`{policy}`", f"`{suite}`", about, *_row_of_passes([runs.suite(policy, suite)])]
        for policy, suite, about in _OTHERS
    ]
    in_physx = _row_of_passes([runs.suite("student", "main", runs.in_physx())])
    rows.append(["`student`", "`main`", "The main suite in another engine, PhysX", *in_physx])
    return [["Controller", "Suite", "What it tries", "Runs", "Passed"], *rows]


def bundles(_: Runs) -> Table:
    measured = [name for name in CARDS if name != "direct"]
    cards = [f"[`{name}`](../config/policies/{name}/card.md)" for name in measured]
    return [["Bundle", *cards], ["Hash", *(f"`{load_bundle(name).sha256[:8]}`" for name in measured)]]


def _matching(figures: dict[str, Row], pattern: str) -> list[Row]:
    return [figure for name, figure in figures.items() if re.match(pattern, name)]


def faults(_: Runs) -> Table:
    figures = bench("faults")
    rows = [
        [fault, reaction, f"{max(each['value'] for each in _matching(figures, pattern)):,.0f} ms"]
        for fault, (reaction, pattern) in _FAULTS.items()
    ]
    return [["Fault", "Reaction", "Time"], *rows]


def speed(_: Runs) -> Table:
    figures = bench("tick", "live", "bridge", "lockstep", "planner", "speed", "mpc", "training")
    rows = []
    for measure, pattern in _SPEEDS.items():
        (figure,) = _matching(figures, pattern)
        rows.append([measure, f"{figure['value']:.3g} {figure['unit']}".strip()])
    return [["Measure", "Result"], *rows]
