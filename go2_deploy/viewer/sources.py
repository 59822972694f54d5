"""Frames from a recording, and from a trial."""

from pathlib import Path

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.evaluation.trials.run_plan import RunPlan
from go2_deploy.recording.reader import opened
from go2_deploy.recording.views import stored_grid, stored_status
from go2_deploy.sim.plant import make_plant
from go2_deploy.viewer.frame import Frame, window_of

PERIOD_S = 0.05


def recorded_frames(path: Path) -> tuple[list[Frame], _core.MapLayout]:
    """From what the recording stores, whichever core made it. Frames share a grid until the next one came."""
    frames: list[Frame] = []
    with opened(path) as recording:
        state, grid, first_s = None, None, None
        for batch in recording.batches():
            for step in recording.decoder.decode(batch.steps):
                first_s = step.time_s if first_s is None else first_s
                state = state if step.state is None else step.state
                grid = grid if step.grid is None else stored_grid(step.grid)
            if state is None or first_s is None:
                continue
            time_s = step.time_s - first_s
            if not frames or time_s >= frames[0].time_s + len(frames) * PERIOD_S - _core.STEP_S:
                status = stored_status(batch.views, state, step.ownership)
                frames.append(Frame(time_s, status, status.odometry.pose, grid))
    if not frames:
        raise InputError(f"{path}: the recording ends before the robot is heard")
    return frames, window_of(recording.policies[0].description)


def trial_frames(run_plan: RunPlan) -> tuple[list[Frame], str]:
    """The same run as `go2 trial` makes with that seed, and its outcome."""
    settings, frames = run_plan.seeded_settings(), []
    rig = LockstepRig(
        make_plant(run_plan.scene, settings.sim, run_plan.seed), run_plan.policies, settings, run_plan.seed
    )
    rig.bring_up()

    def keep(run: Run) -> None:
        grid = rig.lockstep.grid() if run_plan.policies[0].spec.needs_map() else None
        frames.append(Frame(run.time_s, rig.status(), rig.truth().base, grid))

    return frames, run_plan.perform(Run(rig, keep))["outcome"]
