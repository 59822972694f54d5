"""One walk on the very robot that a file of settings states, so that a failure can be seen again."""

import shlex
from dataclasses import replace
from pathlib import Path

import yaml

from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.policy_check.failure import Outcome
from go2_deploy.evaluation.stress.plan import StressPlan
from go2_deploy.evaluation.stress.searches import Row, changes_between


def settings_text(plan: StressPlan, changes: Row) -> str:
    """The user's own settings with these changes, as a file that holds in any folder."""
    settings = load_settings(plan.request.config, plan.request.robot).changed(changes)
    robot = settings.sim.robot_file.absolute() if settings.sim.robot_file else settings.sim.robot
    stated = settings.changed({"sim": {"fleet": False, "robot": robot}})
    document = changes_between(load_settings().model_dump(mode="json"), stated.model_dump(mode="json"))
    return yaml.safe_dump(document, sort_keys=False, default_flow_style=None, width=120)


def command(plan: StressPlan, name: str, config: Path, seed: int) -> str:
    flags = ["--replay", f"--config={config}", f"--seed={seed}", *["--like-hardware"] * plan.request.like_hardware]
    return shlex.join(["go2", "policy", "stress", f"./{name}" if name.startswith("-") else name, *flags])


def replay(plan: StressPlan, record: Path | None) -> Outcome:
    """Unlike the searches, it keeps the settings' `fleet`, so that a seed's drawn robot can be seen too."""
    walk = plan.walks[plan.candidates[0].name]
    return replace(walk, settings=plan.settings, seed=plan.request.seed).undergo(record)
