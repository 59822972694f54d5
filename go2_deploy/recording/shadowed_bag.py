"""Someone else's rosbag as a recording of ours: the one that a shadow run beside that robot would have made."""

import json
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import Lineup
from go2_deploy.recording import cdr
from go2_deploy.recording.bag import Bag
from go2_deploy.recording.format import RECORDING
from go2_deploy.recording.reader import Batch
from go2_deploy.recording.steps import StepDecoder
from go2_deploy.recording.topics import Log
from go2_deploy.robots.catalogue import GO2

_STEPS_AT_ONCE = 1000


def for_a_log(settings: Settings) -> Settings:
    """A log was not made for us, so its remote may well have been off. It has no map either."""
    unmapped = {"always_map": False, "seen_ground_only": False, "require_remote": False}
    return settings.on_hardware().changed({"controller": unmapped})


def bystander() -> Lineup:
    """A core needs a policy, though it never drives here."""
    return Lineup(load_bundle(resources.SHIPPED + "blind"))


class ShadowedBag:
    """It reads as `Recording` does, on the robot's own clock."""

    format = RECORDING.version
    complete = True
    scenery = None

    def __init__(self, path: Path) -> None:
        self.bag = Bag(path)
        self.settings = for_a_log(load_settings())
        self.lineup = bystander()
        self.decoder = StepDecoder(json.loads(_core.step_layout_json(GO2.kind)))

    def batches(self) -> Iterator[Batch]:
        log = Log(self.lineup)
        run = _core.ShadowRun(GO2.kind, self.settings.core(), self.lineup.core(), log.steps)
        steps = self.bag.steps(self.bag.robot_times_s())
        while some := list(islice(steps, _STEPS_AT_ONCE)):
            for step in some:
                run.step(*step)
            for batch in log.take():
                *others, stored = batch.messages
                yield Batch(cdr.Reader(stored.data).sequence("B").tobytes(), stored.time_ns, others)
