"""Runs a suite from its plan to its files."""

import json
import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing
from pathlib import Path

from go2_deploy.errors import InputError, Interrupted
from go2_deploy.evaluation.suites import compare, output_folder, workers
from go2_deploy.evaluation.suites.job import jobs, recording_paths
from go2_deploy.evaluation.suites.junit import junit_xml
from go2_deploy.evaluation.suites.plan import SuitePlan
from go2_deploy.evaluation.suites.report import report_html
from go2_deploy.evaluation.suites.results_file import results_file
from go2_deploy.evaluation.suites.summary import Row, summarise
from go2_deploy.runtime import ros_environment

MAX_DOMAIN = 231


def _results_json(results: Row, runs: Iterable[Row]) -> Iterator[str]:
    """One run to a line, and never all of them in memory."""
    yield json.dumps(results, indent=1, allow_nan=False).removesuffix("\n}") + ',\n "runs": ['
    for index, run in enumerate(runs):
        run.pop("trace", None)
        yield ("," if index else "") + "\n  " + json.dumps(run)
    yield "\n ]\n}\n"


def _conclude(plan: SuitePlan, header: Row, saved: output_folder.Store, before: compare.Baseline | None) -> Row:
    keys = [(policy, each.name, seed) for each in plan.conditions for policy in plan.policies for seed in plan.seeds]
    summary = summarise(header, saved.runs(keys))
    regressions = compare.regressions(summary["by_condition"], before) if before else None
    results = header | {"passed": summary["met"] and not regressions, "regressions": regressions, "summary": summary}
    saved.write(output_folder.REPORT, report_html(results, saved.runs(keys)))
    saved.write(output_folder.JUNIT, iter([junit_xml(results)]))
    saved.write(output_folder.RESULTS, _results_json(results, saved.runs(keys)))
    saved.finish()
    return results


def run_suite(
    plan: SuitePlan,
    out: Path | None = None,
    worker_count: int | None = None,
    cluster: str | None = None,
    baseline: Path | None = None,
    force: bool = False,
    record: bool = False,
    domain: int = 1,
    progress: Callable[[int, Row | None], None] = lambda *_: None,
) -> tuple[Row, Path]:
    """The results without their runs, and the folder. `progress` is told how many runs are done, and the latest."""
    worker_count = min(worker_count or (1 if plan.request.live else len(os.sched_getaffinity(0))), plan.size)
    if cluster and (plan.request.live or record):
        raise InputError("--cluster runs in lockstep and keeps no files, so it cannot go with --live or --record")
    if plan.request.live:
        ros_environment.prepare(starts_every_node=True)
        if domain + worker_count - 1 > MAX_DOMAIN:
            raise InputError(
                f"--domain {domain}: each live worker takes the next domain, and the last one is {MAX_DOMAIN}"
            )
    header = plan.header()
    before = compare.load_baseline(baseline, header, plan.request.place) if baseline else None
    folder = out or output_folder.default_folder(plan.name, header["fingerprint"])
    recordings = recording_paths(plan, folder / output_folder.RECORDINGS) if record else {}
    with output_folder.Store(
        folder, header["fingerprint"], force, results_file(baseline) if baseline else None
    ) as saved:
        # A run that was made without --record is made again with it.
        done = {key for key in saved.done if key not in recordings or recordings[key].exists()}
        pending = jobs(plan, done, recordings)
        runs = workers.on_cluster(pending, cluster) if cluster else workers.locally(pending, worker_count, domain)
        try:
            finished = len(done)
            progress(finished, None)
            with closing(runs):
                for run in runs:
                    saved.add(run)
                    finished = finished + 1
                    progress(finished, run)
            return _conclude(plan, header, saved, before), folder
        except KeyboardInterrupt:
            raise Interrupted(f"{len(saved.done)} of {plan.size} runs are kept in {folder}") from None
