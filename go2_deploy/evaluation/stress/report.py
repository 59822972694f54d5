"""The HTML report: one file, with no script and nothing to fetch."""

import shlex
from pathlib import Path

from go2_deploy.evaluation.charts import Chart, Series, chart, page
from go2_deploy.evaluation.stress import words
from go2_deploy.evaluation.stress.factors import FACTORS
from go2_deploy.evaluation.stress.searches import Row

_TOP_PERCENT = 150.0
_LEAST_X_SPAN = 0.5
"""Of `chart`. A factor with smaller numbers is plotted in thousandths."""


def _factor_chart(key: str, found: Row) -> Chart:
    factor = FACTORS[key]
    is_small = factor.most * factor.per_unit < _LEAST_X_SPAN
    scale = factor.per_unit * (1000 if is_small else 1)
    amounts = [amount * scale for amount, _ in found["tries"]]
    series: dict[str, Series] = {
        "real": ([factor.real * scale] * 2, [0, _TOP_PERCENT]),
        "limit": ([0, max(*amounts, factor.real * scale)], [100, 100]),
        "policy": (amounts, [min(100 * nearness, _TOP_PERCENT) for _, nearness in found["tries"]]),
    }
    title = factor.title + (f", {found['way']}" if found["way"] else "")
    return chart(title, "thousandths of a " * is_small + factor.unit, _TOP_PERCENT, series)


def _run_charts(policies: list[Row]) -> list[Chart]:
    runs: dict[str, list[Row]] = {}
    for policy in policies:
        if policy["run"] and policy["trained_for"] is not None:
            runs.setdefault(policy["run"], []).append(policy)
    charts = []
    for run, checkpoints in runs.items():
        checkpoints.sort(key=lambda each: each["trained_for"])
        scores: Series = ([each["trained_for"] for each in checkpoints], [each["score"] for each in checkpoints])
        if len(checkpoints) > 1:
            charts.append(chart(f"The score of {run}", checkpoints[0]["trained_in"], 10, {"policy": scores}))
    return charts


def report_html(results: Row) -> str:
    policies = results["policies"]
    plots = [[_factor_chart(key, found) for key, found in each["factors"].items()] for each in policies]
    return page(
        __package__,
        results,
        words=words,
        evidence={each.title: each.evidence for each in FACTORS.values()},
        plots=plots,
        run_plots=_run_charts(policies),
        go_there=f"cd {shlex.quote(str(Path.cwd()))} && ",
    )
