"""Runs a suite from its plan to its files."""

import json
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from go2_deploy.errors import InputError
from go2_deploy.ros import environment
from go2_deploy.suites import compare, store, workers
from go2_deploy.suites.job import jobs
from go2_deploy.suites.junit import junit_xml
from go2_deploy.suites.plan import SuitePlan
from go2_deploy.suites.report import report_html
from go2_deploy.suites.summary import Row, summarise

MAX_DOMAIN = 231


def _results_json(results: Row, runs: Iterable[Row]) -> Iterator[str]:
    """One run to a line, and never all of them in memory."""
    yield json.dumps(results, indent=1, allow_nan=False).removesuffix("\n}") + ',\n "runs": ['
    for index, run in enumerate(runs):
        run.pop("trace", None)
        yield ("," if index else "") + "\n  " + json.dumps(run)
    yield "\n ]\n}\n"


def run_suite(
    plan: SuitePlan,
    out: Path | None = None,
    worker_count: int = 1,
    cluster: str | None = None,
    baseline: Path | None = None,
    force: bool = False,
    record: bool = False,
    domain: int = 1,
    progress: Callable[[int, Row | None], None] = lambda *_: None,
) -> tuple[Row, Path]:
    """The results without their runs, and the folder. `progress` is told how many runs are done, and the latest."""
    if cluster and (plan.request.live or record):
        raise InputError("--cluster runs in lockstep and keeps no files, so it cannot go with --live or --record")
    if plan.request.live:
        environment.prepare()
        if domain + worker_count - 1 > MAX_DOMAIN:
            raise InputError(
                f"--domain {domain}: each live worker takes the next domain, and the last one is {MAX_DOMAIN}"
            )
    names = [condition.name for condition in plan.conditions]
    before = compare.load_baseline(baseline, list(plan.policies), names) if baseline else None
    header = plan.header()
    folder = out or store.default_folder(plan.name, header["fingerprint"])
    saved = store.Store(folder, header["fingerprint"], force)

    progress(finished := len(saved.done), None)
    pending = jobs(plan, saved.done, folder / store.RECORDINGS if record else None)
    for run in workers.on_cluster(pending, cluster) if cluster else workers.locally(pending, worker_count, domain):
        saved.add(run)
        progress(finished := finished + 1, run)

    keys = [(policy, name, seed) for name in names for policy in plan.policies for seed in plan.seeds]
    summary = summarise(header, saved.runs(keys))
    regressions = compare.regressions(summary["by_condition"], before) if before else None
    results = header | {"passed": summary["met"] and not regressions, "regressions": regressions, "summary": summary}
    saved.write(store.REPORT, report_html(results, saved.runs(keys)))
    saved.write(store.JUNIT, iter([junit_xml(results)]))
    saved.write(store.RESULTS, _results_json(results, saved.runs(keys)))
    saved.finish()
    return results, folder
