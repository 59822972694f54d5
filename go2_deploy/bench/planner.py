"""What a planner's scans cost, against a plain trial."""

import time
from collections.abc import Callable

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.bench.figure import Figure
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.trials.feeds import LockstepFeed
from go2_deploy.evaluation.trials.navigation import PlannerRobot
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.evaluation.trials.run import Run, apart_m
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import Scene, load_scene

_PERIOD_S = 0.1
_SPEED = 0.5
_BURSTS = 20
_PERIODS_IN_A_BURST = 5


def _run(scene: Scene, fed: bool) -> Run:
    settings = load_settings()
    rig = LockstepRig(make_plant(scene, settings.sim, 0), lineup_for(load_bundle("student"), settings), settings, 0)
    feed = LockstepFeed(rig, settings) if fed else None
    rig.bring_up()
    return Run(rig, feed=feed)


def _reading(run: Run, scene: Scene, *names: str) -> Callable[[], object]:
    robot = PlannerRobot(run, scene, 0, limit_s=60)

    def period() -> object:
        sensors = robot.drive(_SPEED, for_s=_PERIOD_S)
        return [getattr(sensors, name) for name in names]

    return period


def measure() -> list[Figure]:
    """Three robots walk the same way up the stairs, in alternating bursts."""
    scene = load_scene("stairs_up")
    plain = _run(scene, fed=False)
    near = _run(scene, fed=True)
    far = _run(scene, fed=True)
    periods: list[Callable[[], object]] = [
        lambda: plain.drive(_core.Twist(_SPEED), _PERIOD_S),
        _reading(near, scene, "scan"),
        _reading(far, scene, "scan", "scan_far", "points"),
    ]
    spent_s = [0.0] * len(periods)
    for _ in range(_BURSTS):
        for index, period in enumerate(periods):
            started_s = time.thread_time()
            for _ in range(_PERIODS_IN_A_BURST):
                period()
            spent_s[index] += time.thread_time() - started_s
    if apart_m(plain.truth, near.truth) or apart_m(plain.truth, far.truth):
        raise Go2Error("The robots went different ways, so their speeds cannot be compared")
    plain_s, near_s, far_s = spent_s
    return [
        Figure("student with a scan at 10 Hz", near.time_s / near_s, "x real time"),
        Figure("with a scan at 10 Hz / plain trial", plain_s / near_s, at_least=0.8),
        Figure("with scan_far and the points too / plain trial", plain_s / far_s),
    ]
