"""Limits on a run's figures, and those that hold unless a suite says otherwise."""

from typing import Any

from pydantic import model_validator

from go2_deploy.base.schemas import Schema
from go2_deploy.evaluation.trials.run import BAD_OUTCOMES
from go2_deploy.evaluation.trials.tasks import Cross, Task, Track

ON_ITS_KNEES = 0.05
RUNNING_AWAY = 1.3


class Limit(Schema):
    min: float | None = None
    max: float | None = None

    @model_validator(mode="after")
    def _can_be_met(self) -> "Limit":
        if self.min is not None and self.max is not None and self.min > self.max:
            raise ValueError("min is above max")
        return self

    def breach(self, value: float | None) -> str | None:
        if value is None:
            return "was not measured"
        if self.min is not None and value < self.min:
            return f"{value:.3g} is under {self.min:g}"
        if self.max is not None and value > self.max:
            return f"{value:.3g} is over {self.max:g}"
        return None


def _usual_maxima(task: Task) -> dict[str, float]:
    maxima = {"body_contact_share": ON_ITS_KNEES}
    if isinstance(task, Cross) or (isinstance(task, Track) and (task.vx or task.vy)):
        maxima["speed_share"] = RUNNING_AWAY
    if isinstance(task, Track) and task.wz:
        maxima["yaw_rate_share"] = RUNNING_AWAY
    return maxima


def with_usual_limits(task: Task, stated: dict[str, Limit]) -> dict[str, Limit]:
    """A usual maximum holds unless another is stated, or a minimum that is above it."""
    limits = dict(stated)
    for name, most in _usual_maxima(task).items():
        own = stated.get(name, Limit())
        if "max" not in own.model_fields_set and (own.min is None or own.min <= most):
            limits[name] = Limit(min=own.min, max=most)
    return limits


def failures_of(result: dict[str, Any], limits: dict[str, Limit]) -> list[str]:
    """Empty if the run has passed."""
    if result["outcome"] in BAD_OUTCOMES:
        causes = [f" ({key}: {result[key]})" for key in ("guard", "runaway", "stopped_by") if result.get(key)]
        return [result["outcome"] + "".join(causes)]
    breaches = {name: limit.breach(result.get(name)) for name, limit in limits.items()}
    return [f"{name} {breach}" for name, breach in breaches.items() if breach]
