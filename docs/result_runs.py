"""Runs what results.md and the cards report, through the command line, as a reader would."""

import json
import subprocess
import sys
from pathlib import Path
from typing import Any

import numpy as np
import yaml

import go2_deploy
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.suites.card import card
from go2_deploy.policy.bundle import described, load_bundle, load_learned, write_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.robots.go2.motors import HEATING_C_PER_NM2

Row = dict[str, Any]

WALKING = (
    *("main", "route", "stop-and-go", "building", "ladder", "tracking", "pushes", "perception", "robustness"),
    *("standing", "swing", "actuators", "gaps", "slots", "loaded", "speed"),
)
CARDS = {
    "student": WALKING,
    "blind": WALKING,
    "direct": ("main",),
    "mpc": ("baseline", "main"),
    "limp": ("damage", "limping", "bad-motors", "main"),
    "g1-mpc": ("g1",),
}
_FEWER_RUNS = {"damage": 8, "limping": 5, "motor-faults": 2, "bad-motors": 1}
ON_THE_FLEET = ("--like-hardware", "--seed=1000")
_AIR_C = 32


def go2(*arguments: str) -> str:
    """The status 1 only says that a suite or a benchmark has missed a limit."""
    print("go2", *arguments, flush=True)
    ended = subprocess.run(
        [sys.executable, "-m", "go2_deploy", *arguments], capture_output=True, text=True, check=False
    )
    if ended.returncode not in (0, 1) or not ended.stdout:
        raise SystemExit(ended.stderr)
    return ended.stdout


class Runs:
    def __init__(self, peer: str, out: Path) -> None:
        self.peer = peer
        self._out = out

    def _folder(self, policy: str, suite: str, flags: tuple[str, ...] = ()) -> Path:
        lineup = lineup_for(load_bundle(policy), load_settings())
        hashes = "-".join(each.sha256[:8] for each in lineup.members())
        folder = self._out / f"{lineup.walk.name}-{hashes}" / "".join((suite, *(Path(each).stem for each in flags)))
        if not (folder / "results.json").exists():
            fewer = [f"--runs={_FEWER_RUNS[suite]}"] if suite in _FEWER_RUNS else []
            go2("suite", suite, f"--policy={policy}", f"--out={folder}", *fewer, *flags)
        return folder

    def suite(self, policy: str, suite: str, *flags: str) -> Row:
        """The policy's totals, with its rows under `conditions`."""
        summary = json.loads((self._folder(policy, suite, flags) / "results.json").read_text())["summary"]
        (total,) = summary["by_policy"].values()
        return total | {"conditions": {row["condition"]: row for row in summary["by_condition"]}}

    def write_cards(self) -> None:
        for policy, suites in CARDS.items():
            bundle = load_bundle(policy)
            text = card(bundle, [self._folder(policy, suite) for suite in suites])
            (bundle.folder / "card.md").write_text(text + "\n")

    def in_physx(self) -> str:
        """The flag for it."""
        self._out.mkdir(parents=True, exist_ok=True)
        (self._out / "-physx.yaml").write_text("sim: {engine: physx}")
        return f"--config={self._out / '-physx.yaml'}"

    def untrimmed(self, policy: str) -> str:
        """A copy of the bundle, whose network gets the command as it is."""
        bundle = load_learned(policy)
        source = bundle.folder / "deploy.yaml"
        document = yaml.safe_load(source.read_text())
        for each in document["inputs"]:
            for term in each["terms"]:
                term.pop("trim", None)
        description = described(document, source)
        assert isinstance(description, type(bundle.description))
        folder = self._out / f"{policy}-untrimmed"
        write_bundle(folder, description, bundle.model.content)
        return str(folder)


def settled_heat_c(policy: str, scene: str, seed: int, halt_after_m: float | None) -> float | None:
    """Where the hottest motor would settle with 4 kg on the back, at 0.5 m/s or after a halt. None after a fall."""
    config = {"sim": {"fleet": True, "payload": {"mass_kg": 4}}}
    with go2_deploy.Simulation(scene, policy, seed, config) as robot:
        while halt_after_m and robot.state.true_position[0] < halt_after_m and robot.time_s < 20:
            robot.step(vx=0.5, wz=-robot.state.true_yaw)
        states = [robot.step(vx=0 if halt_after_m else 0.5) for _ in range(750 if halt_after_m else 300)]
    if states[-1].guard:
        return None
    torques_nm = np.array([state.joint_torque for state in states[-200:]])
    return float(_AIR_C + (HEATING_C_PER_NM2 * np.square(torques_nm).mean(axis=0)).max())


def bench(*parts: str) -> dict[str, Row]:
    return {figure["name"]: figure for figure in json.loads(go2("bench", *parts, "--json"))["figures"]}
