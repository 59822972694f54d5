"""Frames from a recording, and from a trial."""

import math
from pathlib import Path

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.libraries import onnxruntime_library
from go2_deploy.recording.replay import opened
from go2_deploy.sim.plant import make_plant
from go2_deploy.trials.attempt import Attempt
from go2_deploy.trials.rig import LockstepRig
from go2_deploy.trials.run import Run
from go2_deploy.viewer.frame import Frame, window_of

PERIOD_S = 0.05


def recorded_frames(path: Path) -> tuple[list[Frame], _core.MapLayout]:
    """The core runs again, to say what it believed. Frames share a grid until the next one came."""
    frames: list[Frame] = []
    with opened(path) as recording:
        specs = [each.spec for each in recording.policies]
        replay = _core.Replay(recording.settings.controller.core(), specs, onnxruntime_library(), math.inf)
        grid, grid_time_s = None, -math.inf
        for steps in recording.steps():
            if difference := replay.feed(steps):
                raise InputError(f"{path}: this build changes mode differently at {difference.time_s:.2f} s")
            status, time_s = replay.status(), replay.elapsed_s()
            if status.has_state or frames:
                if time_s - status.map_age_s > grid_time_s + 1e-3:
                    grid, grid_time_s = replay.grid(), time_s - status.map_age_s
                if not frames or time_s >= frames[0].time_s + len(frames) * PERIOD_S - _core.STEP_S:
                    frames.append(Frame(time_s, status, status.odometry.pose, grid))
    if not frames:
        raise InputError(f"{path}: the recording ends before the robot is heard")
    return frames, window_of(recording.policies[0].description)


def trial_frames(attempt: Attempt) -> tuple[list[Frame], str]:
    """The same run as `go2 trial` makes with that seed, and its outcome."""
    settings, frames = attempt.seeded_settings(), []
    rig = LockstepRig(make_plant(attempt.scene, settings.sim, attempt.seed), attempt.policies, settings, attempt.seed)
    rig.bring_up()

    def keep(run: Run) -> None:
        grid = rig.lockstep.grid() if attempt.policies[0].spec.needs_map() else None
        frames.append(Frame(run.time_s, rig.status(), rig.truth().base, grid))

    return frames, attempt.perform(Run(rig, keep))["outcome"]
