"""What Isaac Lab and mjlab write today, and the other forms in which people publish a policy."""

import numpy as np
import onnx
import pytest
import yaml
from numpy_reading import ISAAC, URDF, Facts, ground_heights, hold_against_core
from small_models import write_model
from support import SHARED, needs_shared

from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.go2.joints import JOINTS

POSE = np.array([0.0, 0.8, -1.5] * 4)


def save(path, document):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(yaml.safe_dump(document, sort_keys=False))


def isaac_run(folder, physics=None, ordering=None, action=None, term=None):
    legs = {"joint_names_expr": [".*"], "stiffness": 25, "damping": 0.5, "actuator_effort_limit": 6}
    robot = {
        "spawn": {"usd_path": "go2.usd"},
        "init_state": {"joint_pos": {".*thigh_joint": 0.8, ".*calf_joint": -1.5}},
        "actuators": {"legs": legs},
        "joint_ordering": ordering,
    }
    terms = {"q": {"func": "mdp:joint_pos_rel"} | (term or {}), "a": {"func": "mdp:last_action"}}
    document = {
        "sim": {"dt": 0.005, "physics": physics and {"class_type": physics}},
        "decimation": 4,
        "scene": {"robot": robot},
        "observations": {"policy": terms},
        "actions": {
            "legs": {"class_type": "mdp:JointPositionAction", "joint_names": [".*"], "scale": 0.25} | (action or {})
        },
    }
    save(folder / "params/env.yaml", document)
    save(folder / "params/agent.yaml", {"clip_actions": 0.002, "algorithm": {}})
    write_model(folder / "exported/policy.onnx", {"obs": 24})
    return folder


@pytest.mark.parametrize(
    ("physics", "ordering", "motors"),
    [
        (None, None, ISAAC),
        ("isaaclab_newton.physics:NewtonManager", None, URDF),
        ("isaaclab_newton.physics:NewtonManager", "physx", ISAAC),
        (None, list(JOINTS), list(range(12))),
    ],
)
def test_isaac_labs_joint_order_torque_limit_and_action_clip(go2, tmp_path, physics, ordering, motors):
    assert go2("policy", "import", isaac_run(tmp_path / "run", physics, ordering), "--out=b").status == 0
    facts = Facts(motors, POSE[motors], 0.25, 25, 0.5, lambda f: {"obs": np.append(f[-1]["q"], f[-1]["a"])}, 6)
    facts.action_clip = 0.002
    hold_against_core(load_bundle("b"), facts, ticks=8)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"physics": "other:Engine"}, "--joint-order"),
        ({"action": {"alpha": 0.5}}, "actions.legs.alpha"),
        ({"term": {"modifiers": [{"func": "mdp:DigitalFilter"}]}}, "observations.policy.q.modifiers"),
    ],
)
def test_an_isaac_lab_key_that_is_not_applied_is_refused_by_name(go2, tmp_path, changes, cause):
    go2("policy", "import", isaac_run(tmp_path / "run", **changes), "--out=b").refused("env.yaml", cause)


def test_an_mjlab_run_keeps_its_scales_clips_history_height_scan_and_imu_site(go2, tmp_path):
    write_model(path := tmp_path / "run/run.onnx", {"obs": 3 + 2 * 12 + 187})
    metadata = {
        "joint_names": ",".join(JOINTS[motor] for motor in URDF),
        "default_joint_pos": ",".join(map(str, POSE)),
        "joint_stiffness": "25",
        "joint_damping": "0.5",
        "action_scale": "0.25",
        "observation_names": "base_lin_vel,joint_vel,height_scan",
        "observation_terms_scale": "1.0;2.0;3.0,0.05,0.2",
        "observation_terms_clip": "-inf;inf,-0.1;0.1,-inf;inf",
        "observation_terms_history_length": "0,2,0",
    }
    onnx.helper.set_model_props(model := onnx.load(path), metadata)
    onnx.save(model, path)
    environment = {"decimation": 4, "sim": {"mujoco": {"timestep": 0.005}}, "scene": {"entities": {"robot": {}}}}
    save(tmp_path / "run/params/env.yaml", environment | {"observations": {}, "actions": {}})
    assert go2("policy", "import", "run", "--out=b").status == 0
    grid = np.array([(x, y) for y in np.linspace(-0.5, 0.5, 11) for x in np.linspace(-0.8, 0.8, 17)])

    def observe(frames):
        f, speeds = frames[-1], [0.05 * np.clip(each["dq"], -0.1, 0.1) for each in (frames[:1] + frames)[-2:]]
        at_imu = f["v"] + np.cross(f["w"], [-0.02557, 0, 0.04232])
        scan = 0.2 * (f["pose"].position.z - ground_heights(f["grid"], f["pose"], grid))
        return {"obs": np.concatenate([at_imu * [1, 2, 3], *speeds, scan])}

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 25, 0.5, observe), ticks=8)


def test_a_refusal_names_each_file_why_it_would_not_do_and_the_flags(go2, tmp_path):
    write_model(tmp_path / "run/policy.onnx", {"obs": 45})
    save(tmp_path / "run/params/env.yaml", {"sim": {}, "decimation": 4})
    save(tmp_path / "run/params/agent.yaml", {"algorithm": {}})
    go2("policy", "import", "run", "--out=b").refused(
        "env.yaml: it is Isaac Lab's direct workflow", "agent.yaml: it has only the learner's", "--terms", "--search"
    )


@needs_shared
@pytest.mark.filterwarnings("ignore::DeprecationWarning")
@pytest.mark.parametrize(
    ("source", "flags", "frames", "layout", "remembers"),
    [
        ("description_named_otherwise/run", [], 1, None, False),
        ("rl_gym_deploy_yaml/go2.yaml", ["--joint-order=urdf"], 1, None, False),
        ("rl_sar_v2_mapping/go2/walk", [], 1, None, False),
        ("flat_rl_sar_config/config/walk", [], 3, ("frame", "zeros"), False),
        ("top_level_history/run", [], 4, ("frame", "zeros"), False),
        ("torchscript_inner_history/run", [], 1, None, True),
    ],
)
def test_the_published_forms_import(go2, source, flags, frames, layout, remembers):
    assert go2("policy", "import", SHARED / "inputs/importing" / source, "--out=b", *flags).status == 0
    description = load_bundle("b").description
    observed = description.inputs[0]
    ages = [age for _, age in observed.pieces()]
    assert (observed.size, description.period_s, bool(description.memory)) == (45 * frames, 0.02, remembers)
    assert ages == sorted(ages) and layout in (None, (observed.history_grouping, observed.history_start))
