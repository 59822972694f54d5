"""Runs a stress test from its plan to its files."""

import json
import os
from collections.abc import Callable
from contextlib import closing
from pathlib import Path

from go2_deploy.base.signed import Author
from go2_deploy.errors import Go2Error, Interrupted
from go2_deploy.evaluation.stress import abilities, replay, rounds, summary, trainer_motors, words
from go2_deploy.evaluation.stress.plan import StressPlan
from go2_deploy.evaluation.stress.report import report_html
from go2_deploy.evaluation.stress.searches import Row
from go2_deploy.evaluation.suites import output_folder, workers
from go2_deploy.policy.bundle import Learned

_AUTHOR = Author("go2 policy stress")


def _mildest_path(folder: Path, rank: int) -> Path:
    return folder / f"mildest-{rank}.yaml"


def _search(
    plan: StressPlan,
    saved: output_folder.Store,
    worker_count: int,
    cluster: str | None,
    progress: Callable[[int], None],
) -> rounds.Done:
    done: rounds.Done = {}
    for jobs in rounds.rounds(plan, done):
        progress(len(saved.done))
        pending = [job for job in jobs if job.key not in saved.done]
        if pending:
            rows = workers.on_cluster(pending, cluster) if cluster else workers.locally(pending, worker_count, 0)
            with closing(rows):
                for row in rows:
                    saved.add(row)
                    progress(len(saved.done))
        keys = [job.key for job in jobs]
        done.update(zip(keys, saved.runs(keys), strict=True))
        for row in done.values():
            if row["outcome"] == "error":
                raise Go2Error(
                    "{policy}, {condition}, seed {seed}: {cause}".format(**row)
                    + f"\nThe finished searches are kept in {saved.folder}, and the same command goes on from them."
                )
    return done


def _motors(plan: StressPlan, policies: list[Row]) -> Row | None:
    for policy in policies:
        walk = plan.walks[policy["name"]]
        if isinstance(walk.lineup.walk, Learned):
            return {
                "gains_of": policy["name"],
                "files": trainer_motors.files(walk, walk.lineup.walk, plan.draws_robots),
            }
    return None


def _conclude(plan: StressPlan, header: Row, done: rounds.Done, saved: output_folder.Store) -> Row:
    policies = summary.ranked(plan, done)
    for rank, policy in enumerate(policies, start=1):
        mildest = policy["mildest"]
        if mildest:
            path = _mildest_path(saved.folder, rank)
            _AUTHOR.write(path, replay.settings_text(plan, mildest["changes"]))
            mildest["command"] = replay.command(plan, policy["name"], path, mildest["seed"])
        policy["answer"] = words.answer(header, policy)
        policy["suggestions"] = words.suggestions(policy, plan.request.config)
    results = header | {"policies": policies}
    motors = _motors(plan, policies)
    for name, text in motors["files"].items() if motors else ():
        _AUTHOR.write(saved.folder / name, text)
    saved.write(output_folder.REPORT, iter([report_html(results | {"motors": motors})]))
    saved.write(output_folder.RESULTS, iter([json.dumps(results, indent=1, allow_nan=False), "\n"]))
    saved.finish()
    return results


def run_stress(
    plan: StressPlan,
    out: Path | None = None,
    worker_count: int | None = None,
    cluster: str | None = None,
    force: bool = False,
    apply: bool = False,
    progress: Callable[[int], None] = lambda _: None,
) -> tuple[Row, Path]:
    """The results and their folder. `progress` is told how many searches are done."""
    if apply:
        abilities.require_applicable(plan)
    header = plan.header()
    folder = out or output_folder.default_folder("stress", header["fingerprint"])
    others = [folder / name for name in (trainer_motors.ISAAC_LAB, trainer_motors.MJLAB)]
    others += [_mildest_path(folder, rank + 1) for rank in range(len(plan.candidates))]
    _AUTHOR.claim(others, Path(os.devnull), force)
    with output_folder.Store(folder, header["fingerprint"], force) as saved:
        try:
            done = _search(plan, saved, worker_count or len(os.sched_getaffinity(0)), cluster, progress)
            for earlier in filter(_AUTHOR.wrote, folder.glob("mildest-*.yaml")):
                earlier.unlink()
            results = _conclude(plan, header, done, saved)
        except KeyboardInterrupt:
            raise Interrupted(f"{len(saved.done)} searches are kept in {folder}") from None
    by_name = {each.name: each for each in plan.candidates}
    for policy in results["policies"] if apply else ():
        kept = abilities.apply(by_name[policy["name"]], policy)
        policy["old_description"] = str(kept) if kept else None
    return results, folder
