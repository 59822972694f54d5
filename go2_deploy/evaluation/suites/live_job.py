"""A suite's run on a live stack of its own."""

import os
import tempfile
from pathlib import Path
from typing import Any

import yaml

from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.suites.definition import SceneEntry
from go2_deploy.evaluation.trials.feeds import LiveFeed
from go2_deploy.evaluation.trials.live_rig import live_rig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.runtime.stack import Plan, running

TRIES = 3


def run_live(
    run_plan: RunPlan, entry: SceneEntry, domain: int, record: Path | None, plugin_files: tuple[Path, ...]
) -> tuple[dict[str, Any], Run]:
    """A run that the machine held up is repeated, never scored."""
    stalls: list[str] = []
    with tempfile.TemporaryDirectory(prefix="go2-") as folder:
        config = Path(folder, "config.yaml")
        scene = run_plan.scene.source
        settings = run_plan.seeded_settings().changed({"controller": {"shutdown_timeout_s": 0}}).model_dump(mode="json")
        robot_file = run_plan.settings.sim.robot_file
        if robot_file:
            settings["sim"]["robot"] = str(robot_file.resolve())
        # The children then need not choose between a shipped name and a folder of the user's.
        lineup = run_plan.lineup
        if lineup.fallback is not lineup.walk:
            settings["controller"]["fallback"] = str(lineup.fallback.folder.resolve()) if lineup.fallback else "none"
        if lineup.limp:
            settings["controller"]["limp_policy"] = str(lineup.limp.folder.resolve())
        settings["controller"]["rescue_policy"] = str(lineup.rescue.folder.resolve()) if lineup.rescue else "none"
        config.write_text(yaml.safe_dump(settings))
        if entry.has_shapes:
            scene = Path(folder, "scene.yaml")
            scene.write_text(yaml.safe_dump(entry.model_dump(mode="json", exclude={"name"})))
        # In a namespace of its own, so that it neither hears nor drives any other robot.
        plan = Plan(
            str(run_plan.lineup.walk.folder.resolve()),
            str(scene),
            config,
            domain=domain,
            seed=run_plan.seed,
            record=record,
            start=str(run_plan.scene.origin),
            namespace=f"go2_trial_{os.getpid()}",
            plugins=plugin_files,
        )
        while len(stalls) < TRIES:
            with running(plan) as stack, live_rig(stack) as rig:
                run = Run(rig, feed=LiveFeed(domain, run_plan.settings) if run_plan.needs_a_feed else None)
                result = run_plan.perform(run)
            if not rig.stall:
                return result | {"spoiled_tries": stalls}, run
            stalls.append(rig.stall)
            if record:
                record.unlink(missing_ok=True)
    raise Go2Error(f"the machine stalled in all {TRIES} tries: {'; '.join(stalls)}")
