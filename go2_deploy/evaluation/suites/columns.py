"""Which metrics a table shows, and how, for the terminal and the report alike."""

from go2_deploy.evaluation.suites.summary import Row
from go2_deploy.evaluation.trials.run import BAD_OUTCOMES

_COLUMNS = {
    "mean_speed": ("m/s", "{:.2f}"),
    "speed_share": ("of command", "{:.0%}"),
    "yaw_rate_share": ("of turn", "{:.0%}"),
    "walked_m": ("walked", "{:.1f} m"),
    "goal_error_m": ("from goal", "{:.2f} m"),
    "stopping_distance_m": ("stops in", "{:.2f} m"),
    "drift_m": ("drift", "{:.3f} m"),
    "holding_footsteps": ("steps", "{:.0f}"),
    "estimator_error": ("estimate off by", "{:.2f} m/s"),
    "max_tilt_deg": ("tilt", "{:.0f}°"),
    "foot_lift_m": ("lift", "{:.2f} m"),
    "kicks": ("kicks", "{:.1f}"),
    "body_contact_share": ("body contact", "{:.1%}"),
    "degraded_share": ("on fallback", "{:.0%}"),
}


def columns(rows: list[Row]) -> dict[str, str]:
    """The heading of each metric that says something in these rows."""
    return {name: heading for name, (heading, _) in _COLUMNS.items() if any(row["mean"].get(name) for row in rows)}


def cell(row: Row, name: str) -> str:
    return _COLUMNS[name][1].format(row["mean"][name]) if name in row["mean"] else ""


def passes(row: Row) -> str:
    trouble = [
        f"{count} {outcome}" for outcome, count in row["outcomes"].items() if outcome in (*BAD_OUTCOMES, "error")
    ]
    return f"{row['passed']}/{row['runs']}" + (f" ({', '.join(trouble)})" if trouble else "")


def interval(row: Row) -> str:
    low, high = row["pass_interval"]
    return f"{low * 100:.0f}-{high:.0%}"
