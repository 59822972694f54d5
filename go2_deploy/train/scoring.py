"""How a policy in training does through the real controller, on the full model."""

import tempfile
from pathlib import Path
from statistics import fmean

from go2_deploy.base import resources
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.limits import ON_ITS_KNEES
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.evaluation.trials.tasks import Cross
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim.scene import load_scene
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.train.export import export

SCORE = "trial/score"
_CROSSINGS = (("stairs_up", 0.5), ("stairs_down", 0.5), ("stairs_up", -0.5), ("thresholds", 1.0))
_SEED = 1_000_000
"""Far from the suites' own."""


def score(state: Checkpoint) -> dict[str, float]:
    """With no fallback, so that only this policy counts."""
    with tempfile.TemporaryDirectory(prefix="go2-") as folder:
        export(state, Path(folder, "bundle"), [])
        lineup = Lineup(load_bundle(str(Path(folder, "bundle"))))
    unguarded = {"ledge_stop": False, "blocked_time_s": None}
    settings = load_settings({"controller": unguarded, "sim": {"fleet": state.settings["world"]["fleet"]}})
    runs = [
        RunPlan(load_scene(resources.SHIPPED + scene), lineup, Cross(vx=vx), settings, seed).in_lockstep()[0]
        for seed, (scene, vx) in enumerate(_CROSSINGS, _SEED)
    ]
    means = {
        f"trial/{name}": fmean(run.get(name) or 0 for run in runs)
        for name in ("speed_share", "kicks", "body_contact_share")
    }
    crossed = fmean(run["outcome"] == "crossed" for run in runs)
    speed_error = fmean(abs((run.get("speed_share") or 0) - 1) for run in runs)
    # The flaws are worth less than one crossing, so they only decide between equals.
    flaws = min(speed_error + means["trial/body_contact_share"] / ON_ITS_KNEES + means["trial/kicks"] / 100, 4) / 5
    return means | {"trial/crossed": crossed, SCORE: crossed - flaws / len(runs)}
