"""The HTML report of logged against simulated motion: one file, with no script and nothing to fetch."""

from typing import Any

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.evaluation.charts import WIDTH, Chart, chart, page
from go2_deploy.evaluation.identification.fit import Fit
from go2_deploy.evaluation.identification.summary import headlines, table
from go2_deploy.evaluation.identification.sweep import Sweep, window_means
from go2_deploy.robots.go2.joints import JOINTS

CLOSE_UP_S = 1.0
_ENVELOPE_POINTS = 40


def _plot(title: str, least_span: float, times_s: Floats, lines: dict[str, Floats]) -> Chart:
    every = max(len(times_s) // WIDTH, 1)
    series = {name: (times_s[::every].tolist(), line[::every].tolist()) for name, line in lines.items()}
    return chart(title, "s", least_span, series)


def _joint_charts(times_s: Floats, logged_rad: Floats, errors_rad: dict[str, Floats]) -> list[Chart]:
    squares = np.column_stack(list(errors_rad.values())) ** 2
    starts_s, means = window_means(times_s, squares, (times_s[-1] - times_s[0]) / _ENVELOPE_POINTS)
    # The whole would be a blur, so the close-up is of the place where the twin does worst.
    start_s = min(starts_s[means[:, -1].argmax()] - CLOSE_UP_S / 4, times_s[-1] - CLOSE_UP_S)
    near = (times_s >= start_s) & (times_s <= max(start_s, times_s[0]) + CLOSE_UP_S)
    angles_rad = {"logged": logged_rad} | {name: logged_rad + each for name, each in errors_rad.items()}
    return [
        _plot("Angle, rad", 0.05, times_s[near], {name: each[near] for name, each in angles_rad.items()}),
        _plot("Error, mrad", 5, times_s[near], {name: 1e3 * each[near] for name, each in errors_rad.items()}),
        _plot("RMS error throughout, mrad", 5, starts_s, dict(zip(errors_rad, 1e3 * np.sqrt(means.T), strict=True))),
    ]


def report_html(summary: dict[str, Any], sweep: Sweep, fit: Fit) -> str:
    judged = slice(fit.fitted_rows, None)
    charts = {
        joint: _joint_charts(
            sweep.time_s[judged],
            sweep.angle_rad[judged, j],
            {"before": fit.before_rad[judged, j], "after": fit.after_rad[judged, j]},
        )
        for j, joint in enumerate(JOINTS)
    }
    return page(__package__, summary, headlines=headlines(summary), table=table(summary), charts=charts)
