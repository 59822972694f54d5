"""A policy's card, in Markdown: what it was trained on, what that cost, and what it was measured to do."""

import json
import re
from collections import Counter
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from go2_deploy.base import reading
from go2_deploy.errors import InputError
from go2_deploy.evaluation.suites import columns
from go2_deploy.evaluation.suites.results_file import MAX_RESULTS_BYTES, opened
from go2_deploy.evaluation.suites.summary import Row
from go2_deploy.evaluation.suites.verdict import part
from go2_deploy.policy.bundle import TRAINING_FILE, Bundle, Learned, is_trained_as, member

_MOST_LISTED = 8
"""Of one suite's conditions that failed."""


def _text(value: object) -> str:
    return re.sub(r"([\\`*\[\]<>|&!#]|(?<!\w)_)", r"\\\1", " ".join(str(value).split()))


def _table(header: list[str], rows: Iterable[Iterable[object]]) -> str:
    lines = [header, ["---"] * len(header), *(map(_text, row) for row in rows)]
    return "\n".join(f"| {' | '.join(line)} |" for line in lines)


def _span(bounds: Iterable[float]) -> str:
    return "{:g} to {:g}".format(*bounds)


def _interface(bundle: Bundle) -> str:
    description = bundle.description
    commands = bundle.description.commands
    terms = (term.term for each in description.inputs for term in each.terms)
    size = f"{len(bundle.model.content) / 1e6:.2f} MB" if bundle.model else "A single rigid body"
    rows = [
        ("SHA-256", bundle.sha256),
        ("Observes", ", ".join(dict.fromkeys(terms)) or "the estimated state" + ", map" * description.uses_map),
        ("Commands", f"vx {_span(commands.vx)} m/s, vy {_span(commands.vy)} m/s, wz {_span(commands.wz)} rad/s"),
        ("Model", f"{size}, at {1 / description.period_s:g} Hz"),
    ]
    if not bundle.robot.spec.must_balance:
        can = description.abilities
        rows.append(("Abilities", f"steps of {can.step_m:g} m, drops of {can.drop_m:g} m, gaps of {can.gap_m:g} m"))
    if commands.swing_height_m[1]:
        rows.append(
            ("Swing height", f"{_span(commands.swing_height_m)} m; {commands.default_swing_height_m:g} by default")
        )
    return _table(["", ""], rows)


def _world(world: dict[str, Any]) -> str:
    shares = Counter[str]()
    ranges = world["randomise"]
    for task in world["tasks"]:
        shares[Path(task["terrain"]).name] += task["share"]
    delays_ms = [10 * i for i, share in enumerate(ranges["extra_delay_shares"]) if share]
    if ranges.get("delay_s"):
        delays_ms = [round(1000 * ranges["delay_s"][1])]
    return _text(
        "The last stage's terrain was "
        + ", ".join(f"{share / shares.total():.0%} {terrain}" for terrain, share in shares.most_common())
        + f". The motors were {world.get('motors', 'ideal')}. "
        f"Friction was {_span(ranges['friction'])}, the payload {_span(ranges['payload_kg'])} kg, motor strength "
        f"{_span(ranges['motor_strength'])}, extra delay up to {max(delays_ms, default=0)} ms, and pushes up to "
        f"{max(task['max_push_m_s'] for task in world['tasks']):g} m/s."
    )


def _training(bundle: Bundle) -> list[str]:
    if not (bundle.folder / TRAINING_FILE).exists():
        return ["It was not made by `go2 train`, so there is no record."]
    path = member(bundle.folder, TRAINING_FILE)
    try:
        record = json.loads(reading.read_text(path, MAX_RESULTS_BYTES))
        stages = record["stages"]
        if not is_trained_as(bundle, record):
            return [f"There is no record, since the {TRAINING_FILE} beside it is of another model."]
        rows = [(s["stage"]["name"], s["stage"]["method"], s["transitions"], s["cpu_s"]) for s in stages]
        sources = {name for s in stages for key, name in s["stage"].items() if key.endswith(("teacher", "start_from"))}
        unrecorded = sorted(sources - {None} - {name for name, *_ in rows})
        rows.append(("in all", "", sum(row[2] for row in rows), sum(row[3] for row in rows)))
        cost = ((name, method, f"{count / 1e6:.1f} M", f"{cpu_s / 60:.0f}") for name, method, count, cpu_s in rows)
        return [
            _world(stages[-1]["world"]),
            _table(["Stage", "Method", "Transitions", "CPU minutes"], cost),
            *(
                [f"It also learned from {_text(', '.join(unrecorded))}, whose cost is not on record."]
                * bool(unrecorded)
            ),
        ]
    except (ValueError, LookupError, TypeError, ArithmeticError, RecursionError):
        raise InputError(f"{path}: not a training record, or damaged") from None


def _measured(bundle: Bundle, path: Path) -> list[str]:
    with opened(path) as stored:
        policy = next((each for each in stored["policies"] if each["sha256"] == bundle.sha256), None)
        if policy is None:
            raise InputError(f"{path}: these results are not of '{bundle.name}' as it is now. Run the suite again.")
        total = stored["summary"]["by_policy"][policy["name"]]
        own = [row for row in stored["summary"]["by_condition"] if row["policy"] == policy["name"]]
        failed = sorted((row for row in own if row["passed"] < row["runs"]), key=lambda r: r["passed"] / r["runs"])
        rows: list[Row] = [total | {"condition": "all"}, *failed[:_MOST_LISTED]]
        shown = columns.columns(rows)
        motors = {each["settings"]["sim"].get("motors", "ideal") for each in stored["conditions"]}
        notes = [
            f"Only {part(stored)} ran." if part(stored) else stored["about"],
            f"Seeds {_span(stored['seeds'])}, {stored['mode']}, on {' and '.join(sorted(motors))} motors.",
            *(f"Fallback: {name} {sha256[:12]}." for name, sha256 in policy["fallbacks"].items()),
            *(f"Ladder '{name}' ends at: {top or 'none passed'}." for name, top in total["ladders"].items()),
            *([f"{len(failed) - _MOST_LISTED} more conditions had a failure."] * (len(failed) > _MOST_LISTED)),
        ]
        cells = ([row["condition"], columns.passes(row), *(columns.cell(row, name) for name in shown)] for row in rows)
        return [
            f"### {_text(stored['suite'])}: {'met' if total['met'] else 'not met'}",
            _text(" ".join(notes)),
            _table(["", "passed", *shown.values()], cells),
        ]


def card(bundle: Bundle, results: list[Path]) -> str:
    """Only results of this very bundle are accepted."""
    measured = [block for path in results for block in _measured(bundle, path)]
    lead = "In simulation. Each table has the whole suite, and then the conditions in which a run failed."
    blocks = [
        f"# {_text(bundle.name)}",
        _text(bundle.description.about.replace("`", "")),
        _interface(bundle),
        *(["## Training", *_training(bundle)] if isinstance(bundle, Learned) else []),
        "## Measured limits",
        *([lead, *measured] if measured else ["No results were given."]),
    ]
    return "\n\n".join(filter(None, blocks))
