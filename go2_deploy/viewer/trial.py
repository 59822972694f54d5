"""A trial as frames."""

from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.viewer.frame import Frame, Load


def trial_frames(run_plan: RunPlan) -> tuple[list[Frame], str]:
    """The same run as `go2 trial` makes with that seed, and its outcome."""
    settings = run_plan.seeded_settings()
    frames: list[Frame] = []

    def keep(run: Run) -> None:
        grid = rig.grid()
        load = Load.of(settings.sim)
        frames.append(Frame(run.time_s, rig.status(), rig.truth().base, grid, bodies=rig.bodies(), load=load))

    with lockstep_rig(run_plan.scene, run_plan.lineup, settings, run_plan.seed) as rig:
        rig.bring_up()
        return frames, run_plan.perform(Run(rig, keep))["outcome"]
