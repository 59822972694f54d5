"""The five published policies: each is imported, and held against its FACTS.md."""

import numpy as np
import pytest
from numpy_reading import ISAAC, URDF, Facts, ground_heights, hold_against_core
from support import SHARED, needs_shared

from go2_deploy.policy.importers.draft import Flags
from go2_deploy.policy.importers.importing import import_policy

pytestmark = needs_shared

BY_TYPE = np.array([0.1, -0.1, 0.1, -0.1, 0.8, 0.8, 1.0, 1.0, -1.5, -1.5, -1.5, -1.5])
GRID = np.array([(x, y) for y in np.linspace(-0.5, 0.5, 11) for x in np.linspace(-0.8, 0.8, 17)])


def obs(*parts):
    return {"obs": np.concatenate(parts)}


def rl_lab(frames):
    f = frames[-1]
    return obs(f["w"] * 0.2, f["g"], f["c"], f["q"], f["dq"] * 0.05, f["a"])


def moe(frames):
    scales = {"w": 0.25, "g": 1, "c": np.array([2, 2, 0.25]), "q": 1, "dq": 0.05, "a": 1}
    return obs(*(f[name] * scale for name, scale in scales.items() for f in (frames[:1] * 5 + frames)[-5:]))


def isaac(frames):
    f = frames[-1]
    scan = np.clip(f["pose"].position.z - ground_heights(f["grid"], f["pose"], GRID) - 0.5, -1, 1)
    return obs(*(f[name] for name in ("v", "w", "g", "c", "q", "dq", "a")), scan)


def mjlab(frames):
    f = frames[-1]
    angle = 2 * np.pi * f["t"] / 0.6
    return obs(
        f["w"],
        f["g"],
        f["c"],
        np.array([np.sin(angle), np.cos(angle)]) * (np.linalg.norm(f["c"]) >= 0.1),
        f["q"],
        f["dq"],
        f["a"],
    )


def playground(frames):
    f = frames[-1]
    return obs(
        f["v"] + np.cross(f["w"], [-0.02557, 0, 0.04232]), *(f[name] for name in ("w", "g", "q", "dq", "a", "c"))
    )


FACTS = {
    "rl_lab_velocity": Facts(ISAAC, BY_TYPE, 0.25, 25, 0.5, rl_lab),
    "moe_cts_history": Facts(URDF, BY_TYPE.reshape(3, 4).T.ravel(), 0.25, 20, 0.5, moe),
    "isaaclab_rough_heightscan": Facts(ISAAC, BY_TYPE, 0.25, 25, 0.5, isaac, torque_nm=23.5),
    "mjlab_velocity": Facts(
        URDF,
        np.array([-0.1, 0.9, -1.8, 0.1, 0.9, -1.8] * 2),
        0.25,
        np.array([20, 20, 40] * 4),
        np.array([1, 1, 2] * 4),
        mjlab,
    ),
    "playground_joystick": Facts(URDF, np.array([0.1, 0.9, -1.8, -0.1, 0.9, -1.8] * 2), 0.5, 50, 0.5, playground),
}


def imported(name, folder):
    flags = Flags(preset="playground", joint_order="urdf", kp="50") if name == "playground_joystick" else None
    return import_policy(SHARED / "policies" / name, folder / name, flags)[0]


@pytest.mark.parametrize("name", FACTS)
def test_observations_and_targets_are_numpys(tmp_path, name):
    hold_against_core(imported(name, tmp_path), FACTS[name], ticks=100, scene="kerb")


@pytest.mark.parametrize("name", FACTS)
def test_only_the_one_that_does_not_walk_fails_as_it_was_trained(go2, tmp_path, no_first_walk, name):
    ended = go2("policy", "check", imported(name, tmp_path).folder)
    if name == "mjlab_velocity":
        assert ended.status == 1 and "0% of the commanded speed" in ended.out and "None of" in ended.out
    else:
        assert ended.status == 0 and "FAILED" not in ended.out
        on_measured = "it tilts by" if name == "isaaclab_rough_heightscan" else "it walks"
        assert f"on measured motors {on_measured}" in ended.out


@pytest.mark.long
@pytest.mark.parametrize(("name", "failed"), [("moe_cts_history", ["delay"]), ("rl_lab_velocity", [])])
def test_the_gate_refuses_the_one_that_shakes_and_only_warns_of_the_slow_one(go2, tmp_path, name, failed):
    findings = go2("policy", "check", imported(name, tmp_path).folder, "--json").json["findings"]
    assert [each["check"] for each in findings if not each["passed"]] == failed
    assert any(each["warning"] for each in findings) or failed


@pytest.mark.parametrize(
    ("name", "outcome"),
    [("rl_lab_velocity", "crossed"), ("isaaclab_rough_heightscan", "crossed"), ("mjlab_velocity", "stuck")],
)
def test_on_the_ramp(go2, tmp_path, name, outcome):
    """On the motors that they were trained on, where their outcomes are known."""
    (tmp_path / "ideal.yaml").write_text("sim: {motors: ideal}")
    ended = go2(
        "trial",
        "--policy",
        imported(name, tmp_path).folder,
        "--scene",
        SHARED / "courses/ramp.xml",
        "--runs=1",
        "--config=ideal.yaml",
        "--json",
    )
    assert ended.json["runs"][0]["outcome"] == outcome


def test_a_lone_mjlab_model_asks_for_what_its_metadata_lacks(go2, tmp_path):
    (tmp_path / "lone.onnx").write_bytes((SHARED / "policies/mjlab_velocity/exported/policy.onnx").read_bytes())
    go2("policy", "import", "lone.onnx", "--out=b").refused("--period", "--gait-period")
    ended = go2("policy", "import", "lone.onnx", "--out=b", "--period=0.02", "--gait-period=0.6", "--json")
    whole = imported("mjlab_velocity", tmp_path).description.model_dump(mode="json")
    assert all(ended.json["description"][key] == whole[key] for key in ("joints", "inputs"))


def test_a_bare_model_is_never_guessed_at(go2):
    source = SHARED / "policies/playground_joystick"
    go2("policy", "import", source, "--out=b").refused("--preset")
    go2("policy", "import", source, "--out=b", "--preset=playground").refused("--joint-order")
