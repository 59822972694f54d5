import json
import shutil

import numpy as np
import pytest
import yaml
from planted import changed_blind, term
from support import SHARED, needs_shared, ready_rig, xyz

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.importers.importing import import_policy
from go2_deploy.robots.go2.joints import JOINTS

pytestmark = pytest.mark.usefixtures("no_first_walk")


def each_joint(change):
    return lambda description: [change(index, joint) for index, joint in enumerate(description["joints"])]


MISTAKES = {
    "joint order": each_joint(lambda index, joint: joint.update(name=JOINTS[index])),
    "default pose": each_joint(
        lambda _, joint: "hip" in joint["name"] and joint.update(default_rad=-joint["default_rad"])
    ),
    "observation scale": lambda description: term(description, "joint_vel").update(scale=1),
    "history order": lambda description: description["inputs"][0].update(history_order="newest_first"),
    "action scale": each_joint(lambda _, joint: joint.update(action_scale=2.5 * joint["action_scale"])),
    "gains": each_joint(lambda _, joint: joint.update(kp=8)),
}


def planted(name, mistake, folder):
    if name in resources.shipped("policies"):
        shutil.copytree(resources.shipped("policies")[name], folder)
    else:
        import_policy(SHARED / "policies" / name, folder)
    description = yaml.safe_load((folder / "deploy.yaml").read_text())
    if mistake:
        MISTAKES[mistake](description)
    (folder / "deploy.yaml").write_text(yaml.safe_dump(description))
    return folder


@needs_shared
@pytest.mark.parametrize("mistake", MISTAKES)
@pytest.mark.parametrize("name", [pytest.param("moe_cts_history", marks=pytest.mark.long), "rl_lab_velocity"])
def test_each_planted_mistake_is_named(go2, tmp_path, name, mistake):
    if (name, mistake) == ("rl_lab_velocity", "history order"):
        name = "blind"  # the other has no history
    folder = planted(name, mistake, tmp_path / "mine")
    before = (folder / "deploy.yaml").read_text()
    ended = go2("policy", "check", folder, "--json")
    assert (ended.status, ended.json["remedies"][0]["mistake"]) == (1, mistake)
    assert (folder / "deploy.yaml").read_text() == before


def test_a_correction_is_applied_when_asked_and_the_old_file_kept(go2, tmp_path):
    folder = planted("blind", "history order", tmp_path / "mine")
    before = (folder / "deploy.yaml").read_text()
    assert go2("policy", "check", folder, "--apply").status == 0
    assert load_bundle(str(folder)).sha256 == load_bundle("blind").sha256
    assert (folder / "deploy.before-1.yaml").read_text() == before


@pytest.mark.parametrize("name", ["student", "blind"])
def test_the_shipped_policies_pass_and_are_listed(go2, name):
    assert go2("policy", "check", name).status == 0
    assert load_bundle(name).sha256[:12] in go2("policy", "list").out


def test_a_trace_names_the_first_term_that_differs(go2, tmp_path):
    folder = planted("blind", None, tmp_path / "mine")
    bundle, rig, steps = load_bundle("blind"), ready_rig(), []
    model = _core.Model(onnxruntime_library(), bundle.spec.model)
    rig.lockstep.request(_core.Request.stand)
    rig.wait(1.5)
    rig.lockstep.request(_core.Request.walk)
    for _ in range(20):
        state, command, inputs = rig.status().state, rig.status().command, rig.lockstep.observation()
        action = model.run(np.array(inputs))
        targets = [
            joint.default_rad + 0.3 * value
            for joint, value in zip(bundle.description.joints, action.tolist(), strict=True)
        ]
        measured = {
            "joint_pos": state.q[::-1],
            "joint_vel": state.dq[::-1],
            "quaternion_wxyz": [state.orientation.w, *xyz(state.orientation)],
            "gyro": xyz(state.gyro),
            "base_lin_vel": xyz(rig.status().odometry.velocity),
        }
        steps.append(
            measured
            | {
                "command": [command.twist.vx, 0, 0],
                "swing_height_m": 0.08,
                "inputs": {"history": inputs},
                "action": action.tolist(),
                "targets": targets[::-1],
            }
        )
        rig.lockstep.command(_core.VelocityCommand(_core.Twist(0.5)))
        rig.lockstep.advance(0.02)
    (folder / "trace.json").write_text(json.dumps({"joint_names": JOINTS[::-1], "steps": steps}))
    assert "all 20 steps match" in go2("policy", "check", folder).out

    right = (folder / "deploy.yaml").read_text()
    for change, named in (
        (lambda description: term(description, "joint_pos").update(scale=2.2), "joint_pos of FR_"),
        (lambda description: description["joints"][4].update(action_scale=0.33), "the target of FL_thigh_joint"),
    ):
        change(description := yaml.safe_load(right))
        (folder / "deploy.yaml").write_text(yaml.safe_dump(description))
        ended = go2("policy", "check", folder)
        assert ended.status == 1 and named in ended.out


def test_blind_without_its_trim_raises_no_alarm_and_is_compared_on_both_motors(go2, tmp_path):
    folder = changed_blind(tmp_path / "mine", lambda description: term(description, "velocity_command").pop("trim"))
    ended = go2("policy", "check", folder, "--json")
    assert (ended.status, ended.json["remedies"]) == (0, [])
    ideal, measured = (ended.json["by_motors"][kind] for kind in ("ideal", "measured"))
    assert measured["cost_of_transport"] > ideal["cost_of_transport"]


def test_a_policy_that_wanders_under_a_zero_command_fails(go2, tmp_path):
    def wander(description):
        term(description, "velocity_command").update(trim=None, offset=[0.1, 0, 0])
        term(description, "gait_phase").update(still_below=0, wake_speed=None)

    ended = go2("policy", "check", changed_blind(tmp_path / "mine", wander))
    assert ended.status == 1 and "it does not stay put" in ended.out


def test_a_faulty_robot_is_not_blamed_on_the_policy(go2, tmp_path):
    (tmp_path / "c.yaml").write_text("sim: {motor_strength: 0.2}")
    ended = go2("policy", "check", "blind", "--config=c.yaml", "--json")
    assert [each["check"] for each in ended.json["findings"] if not each["passed"]] == ["robot"]
    assert not ended.json["remedies"]


@needs_shared
@pytest.mark.long
def test_a_search_finds_a_bare_models_layout_and_says_that_it_was_by_trial(go2, tmp_path):
    described = import_policy(SHARED / "policies/rl_lab_velocity", tmp_path / "described")[0]
    (tmp_path / "m.onnx").write_bytes(described.model.content)
    ended = go2("policy", "import", "m.onnx", "--out=b", "--search", "--kp=25", "--kd=0.5", "--action-scale=0.25")
    assert "FOUND BY TRIAL" in ended.out + ended.err

    def layout(bundle):
        description = bundle.description
        return [each.name for each in description.joints], [each.term for each in description.inputs[0].terms]

    assert layout(load_bundle("b")) == layout(described) and "by trial" in load_bundle("b").description.about
