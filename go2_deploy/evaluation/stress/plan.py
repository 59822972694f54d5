"""A stress test with all that it names loaded and checked, before any run starts."""

import hashlib
import json
from dataclasses import dataclass
from pathlib import Path

from go2_deploy.base.provenance import provenance
from go2_deploy.base.settings import Settings
from go2_deploy.errors import InputError, choices_hint
from go2_deploy.evaluation.policy_check.ordeal import Ordeal
from go2_deploy.evaluation.stress.factors import FACTORS, GAINS, Factor
from go2_deploy.evaluation.stress.searches import Row
from go2_deploy.evaluation.trials.run_plan import review_run_plan
from go2_deploy.evaluation.trials.tasks import Track
from go2_deploy.evaluation.trials.trial_settings import trial_settings
from go2_deploy.policy.bundle import Bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.catalogue import GO2
from go2_deploy.sim.physx import extra

FLEET = "fleet"
ENGINE = "engine"
PARTS = (*FACTORS, FLEET, ENGINE)
"""What `--only` chooses from."""


@dataclass(frozen=True)
class Candidate:
    name: str
    """What finds it on a command line."""
    bundle: Bundle
    is_stored: bool = True
    """False if it was imported or exported just for the test."""
    run: str | None = None
    """The folder that it is a checkpoint of."""
    trained_for: float | None = None
    trained_in: str = "iterations"


@dataclass(frozen=True)
class Request:
    only: tuple[str, ...] = ()
    seed: int = 0
    runs: int = 3
    robots: int = 40
    config: Path | None = None
    robot: Path | None = None
    like_hardware: bool = False


@dataclass(frozen=True)
class StressPlan:
    request: Request
    candidates: list[Candidate]
    settings: Settings
    walks: dict[str, Ordeal]
    """Each candidate's plain walk, on the one robot that the settings state."""

    @property
    def seeds(self) -> range:
        return range(self.request.seed, self.request.seed + self.request.runs)

    @property
    def robot_seeds(self) -> range:
        return range(self.request.seed, self.request.seed + self.request.robots * self.tries(FLEET))

    @property
    def draws_robots(self) -> bool:
        return self.settings.sim.fleet is not False

    def tries(self, part: str) -> bool:
        return not self.request.only or part in self.request.only

    def factors_of(self, candidate: Candidate) -> list[Factor]:
        has_gains = candidate.bundle.has_fixed_gains
        return [each for each in FACTORS.values() if self.tries(each.key) and (has_gains or each is not GAINS)]

    @property
    def other_engine(self) -> str:
        return "mujoco" if self.settings.sim.engine == "physx" else "physx"

    @property
    def why_no_engine(self) -> str | None:
        if not self.tries(ENGINE):
            return "--only left it out"
        return None if extra.installed() else f"its extra is not installed. {extra.how_to_install()}"

    def header(self) -> Row:
        """All that decides the results, and its hash, which tells whether a folder can be resumed."""
        deciding = {
            "seeds": [self.seeds.start, self.seeds.stop - 1],
            "robots": len(self.robot_seeds),
            "only": list(self.request.only),
            "like_hardware": self.request.like_hardware,
            "settings": self.settings.model_dump(mode="json"),
        } | provenance(*[extra.PACKAGE] * (not self.why_no_engine or self.settings.sim.engine == "physx"))
        unstored = {
            "command": None,
            "policies": {name: [each.sha256 for each in walk.lineup.members()] for name, walk in self.walks.items()},
            "model": next(iter(self.walks.values())).floor.sha256(),
        }
        fingerprint = hashlib.sha256(json.dumps(deciding | unstored).encode()).hexdigest()
        return {"format": 1, "fingerprint": fingerprint} | deciding


def load_plan(candidates: list[Candidate], request: Request) -> StressPlan:
    for part in request.only:
        if part not in PARTS:
            raise InputError(f"--only: '{part}' is not known. {choices_hint(part, PARTS)}")
    settings = trial_settings(request.config, request.robot, GO2, request.like_hardware)
    one_robot = settings.changed({"sim": {"fleet": False}})
    walks = {}
    for each in candidates:
        if not each.bundle.robot.is_measured:
            raise InputError(f"'{each.name}' is for the {each.bundle.robot.title}, and only the Go2's range is known")
        if each.name in walks:
            raise InputError(f"'{each.name}' is given twice")
        walks[each.name] = Ordeal.on_the_level(lineup_for(each.bundle, one_robot), one_robot, request.like_hardware)
    floor = walks[candidates[0].name].floor
    if not floor.robot.is_measured:
        raise InputError(f"This robot is a {floor.robot.title}, and only the Go2's range is known")
    review_run_plan(floor, Track(), one_robot)
    return StressPlan(request, candidates, settings, walks)
