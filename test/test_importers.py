"""Import formats and observation layouts, on small models made here."""

import re
import shutil

import numpy as np
import pytest
import torch
import yaml
from numpy_reading import ISAAC, URDF, Facts, ground_heights, hold_against_core
from small_models import write_model
from support import ready_rig

from go2_deploy import _core
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.go2.joints import JOINTS

POSE = np.array([0.1, 0.8, -1.5, -0.1, 0.8, -1.5, 0.1, 1.0, -1.5, -0.1, 1.0, -1.5])
SIZES = {"v": 3, "w": 3, "g": 3, "c": 3, "q": 12, "dq": 12, "a": 12}


@pytest.mark.parametrize("seed", range(25))
def test_random_layouts_are_built_as_numpy_builds_them(tmp_path, seed):
    rng = np.random.default_rng(seed)
    names = dict(
        zip(
            SIZES,
            [
                "base_lin_vel",
                "base_ang_vel",
                "projected_gravity",
                "velocity_command",
                "joint_pos",
                "joint_vel",
                "last_action",
            ],
            strict=True,
        )
    )
    inputs, plans = [], {}
    for index in range(rng.integers(1, 4)):
        by_frame, newest_first, zeros = (bool(flag) for flag in rng.random(3) < 0.5)
        shared_history, terms = int(rng.integers(1, 6)), []
        for key in rng.choice(list(SIZES), rng.integers(1, 8)):
            scale, clip = rng.uniform(-2, 2, SIZES[key]), sorted(rng.uniform(-1, 1, 2).tolist())
            terms.append(
                (key, scale, clip, bool(rng.random() < 0.5), shared_history if by_frame else int(rng.integers(1, 6)))
            )
        plans[f"in{index}"] = terms, by_frame, newest_first, zeros
        inputs.append(
            {
                "name": f"in{index}",
                "terms": [
                    {"term": names[key], "scale": scale.tolist(), "clip": clip, "clip_first": first, "history": n}
                    for key, scale, clip, first, n in terms
                ],
                "history_grouping": "frame" if by_frame else "term",
                "history_order": "newest_first" if newest_first else "oldest_first",
                "history_start": "zeros" if zeros else "first_frame",
            }
        )

    def observe(frames):
        built = {}
        for name, (terms, by_frame, newest_first, zeros) in plans.items():
            rows = []
            for key, scale, clip, clip_first, n in terms:
                seen = [
                    np.clip(f[key], *clip) * scale if clip_first else np.clip(f[key] * scale, *clip) for f in frames
                ]
                row = ([seen[0] * (not zeros)] * n + seen)[-n:]
                rows.append(row[::-1] if newest_first else row)
            built[name] = np.concatenate(
                [piece for row in (zip(*rows, strict=True) if by_frame else rows) for piece in row]
            )
        return built

    motors, memory = rng.permutation(12), dict([("h", "h2"), ("c", "c2")][: rng.integers(3)])
    columns = {
        "default_rad": np.take([0.0, 0.8, -1.5] * 4, motors) + rng.uniform(-0.1, 0.1, 12),
        "action_scale": rng.uniform(-1, 1, 12),
        "kp": rng.uniform(20, 60, 12),
        "kd": rng.uniform(0.5, 2, 12),
    }
    facts = Facts(
        motors,
        *columns.values(),
        observe,
        period_s=float(rng.choice([0.01, 0.02, 0.04])),
        memory=memory,
        action_clip=0.03,
    )
    write_model(
        tmp_path / "policy.onnx",
        {name: sum(SIZES[term[0]] * term[4] for term in plan[0]) for name, plan in plans.items()},
        memory,
    )
    description = {
        "format": 1,
        "period_s": facts.period_s,
        "action_delay_s": 0.004,
        "joints": [
            {"name": JOINTS[m], "action_clip": [-0.03, 0.03]} | {key: float(each[j]) for key, each in columns.items()}
            for j, m in enumerate(motors)
        ],
        "commands": {axis: [-1, 1] for axis in ("vx", "vy", "wz")},
        "inputs": inputs,
        "action_output": "actions",
        "memory": [{"input": name, "output": output} for name, output in memory.items()],
    }
    (tmp_path / "deploy.yaml").write_text(yaml.safe_dump(description))
    hold_against_core(load_bundle(str(tmp_path)), facts, ticks=15)


def test_the_legged_gym_scan_has_y_fastest_and_no_holes(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"x": 235})
    assert go2("policy", "import", "m.onnx", "--out=b", "--preset=legged_gym_rough").status == 0
    points = np.array([(x, y) for x in np.linspace(-0.8, 0.8, 17) for y in np.linspace(-0.5, 0.5, 11)])

    def observe(frames):
        f = frames[-1]
        scan = 5 * np.clip(f["pose"].position.z - 0.5 - ground_heights(f["grid"], f["pose"], points), -1, 1)
        return {
            "x": np.concatenate(
                [2 * f["v"], 0.25 * f["w"], f["g"], f["c"] * [2, 2, 0.25], f["q"], 0.05 * f["dq"], f["a"], scan]
            )
        }

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 20, 0.5, observe), ticks=10)
    rig = ready_rig("b", lidar={"right_half_invalid": True})
    assert rig.lockstep.observation()[48:] == pytest.approx([5 * (rig.truth().base.position.z - 0.5)] * 187, abs=0.25)


def test_a_bundle_can_lay_the_map_out_channels_last(tmp_path):
    write_model(tmp_path / "policy.onnx", {"map": 2 * 40 * 3})
    description = load_bundle("blind").description.model_dump(mode="json")
    layout = {
        "cells_x": 40,
        "cells_y": 3,
        "cell_m": 0.02,
        "centre_m": [0.6, 0.1],
        "channels_last": True,
        "channels": [{"layer": "unknown"}, {"layer": "mean", "scale": 2, "offset": 1}],
    }
    description |= {
        "inputs": [{"name": "map", "terms": [{"term": "map", "layout": layout}]}],
        "action_output": "actions",
    }
    (tmp_path / "deploy.yaml").write_text(yaml.safe_dump(description))
    points = np.array([(0.6 + 0.02 * (x - 19.5), 0.1 + 0.02 * (y - 1)) for y in range(3) for x in range(40)])

    def observe(frames):
        ground = ground_heights(frames[-1]["grid"], frames[-1]["pose"], points) - frames[-1]["pose"].position.z
        return {"map": np.column_stack([np.isnan(ground), np.nan_to_num(2 * ground + 1)]).ravel()}

    default = np.array([joint["default_rad"] for joint in description["joints"]])
    hold_against_core(load_bundle(str(tmp_path)), Facts(list(range(12)), default, 0.3, 30, 0.8, observe), ticks=10)


def unitree_run(folder, hook=False, **changes):
    """Two named inputs, both of the newer flags, gains in the SDK's order, and a tag that must not run."""
    entry = {"params": {}, "clip": [-0.1, 0.1], "history_length": 2}
    document = {
        "joint_ids_map": ISAAC,
        "step_dt": 0.02,
        "stiffness": list(range(20, 32)),
        "damping": [0.5] * 12,
        "default_joint_pos": POSE.reshape(4, 3).T.ravel().tolist(),
        "commands": {"base_velocity": {"ranges": {"lin_vel_x": [0.2, 1], "lin_vel_y": [-1, 1], "ang_vel_z": [-1, 1]}}},
        "actions": {
            "JointPositionAction": {"scale": [0.25] * 12, "offset": POSE.reshape(4, 3).T.ravel().tolist(), "clip": None}
        },
        "observations": {
            "body": {
                "use_gym_history": True,
                "projected_gravity": entry | {"scale": [3] * 3},
                "scale_first": True,
                "joint_vel_rel": entry | {"scale": [3] * 12},
            },
            "wish": {"velocity_commands": {"params": {}, "clip": None, "scale": None}},
        },
    }
    write_model(folder / "exported/policy.onnx", {"body": 30, "wish": 3}, {"h_in": "h_out", "c_in": "c_out"})
    (folder / "params").mkdir()
    tagged = f"hook: !!python/object/apply:os.mkdir ['{folder}/ran']\n" * hook
    (folder / "params/deploy.yaml").write_text(yaml.safe_dump(document | changes, sort_keys=False) + tagged)
    return folder


def test_a_unitree_run_with_groups_flags_and_lstm_state(go2, tmp_path):
    model = unitree_run(tmp_path / "run", hook=True) / "exported/policy.onnx"
    go2("policy", "import", model, "--out=b").refused("it has hook", "--ignore hook")
    ended = go2("policy", "import", model, "--out=b", "--ignore=hook")
    assert "FL_hip_joint" in ended.out and "'h_out' feeds 'h_in'" in ended.out
    assert not (tmp_path / "run/ran").exists()

    def observe(frames):
        both = (frames[:1] + frames)[-2:]
        return {
            "body": np.concatenate(
                [part for f in both for part in (3 * np.clip(f["g"], -0.1, 0.1), np.clip(3 * f["dq"], -0.1, 0.1))]
            ),
            "wish": frames[-1]["c"],
        }

    facts = Facts(
        ISAAC,
        POSE.reshape(4, 3).T.ravel(),
        0.25,
        20.0 + np.array(ISAAC),
        0.5,
        observe,
        memory={"h_in": "h_out", "c_in": "c_out"},
    )
    hold_against_core(load_bundle("b"), facts, ticks=10)


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"joint_ids_map": [0] * 12}, "permutation"),
        ({"joint_ids_map": list(range(29))}, "another robot"),
        ({"observations": {"foot_contacts": {"params": {}}}}, "'foot_contacts' is not one"),
        (
            {"observations": {"body": {"last_action": {"params": {}}}, "wish": {"base_ang_vel": {"params": {}}}}},
            "last_action 12",
        ),
        ({"observations": {"last_action": {"params": {}}}}, "--memory"),
        ({"observations": {"odd": {"params": {}}, "motion_command": {"params": {}}}}, "tracks a recorded motion"),
        ({"actions": {"JointPositionAction": {}}}, "'scale' is missing"),
        ({"commands": 5}, "not as its exporter writes it"),
    ],
)
def test_a_bad_source_is_refused_and_leaves_nothing(go2, tmp_path, changes, cause):
    go2("policy", "import", unitree_run(tmp_path / "run", **changes), "--out=b").refused("run/", cause)
    assert [path.name for path in tmp_path.iterdir()] == ["run"]


def test_weights_beside_the_model_are_read_and_no_others(go2, tmp_path):
    run, flags = tmp_path / "run", ["--out=b", "--preset=legged_gym", "--force"]
    write_model(run / "m.onnx", {"obs": 48}, save_as_external_data=True, location="m.data", size_threshold=0)
    assert go2("policy", "import", "run/m.onnx", *flags).status == 0
    weights = (run / "m.data").rename(tmp_path / "m.data")
    assert weights.read_bytes() in load_bundle("b").model.content
    go2("policy", "import", "run/m.onnx", *flags).refused("m.data", "missing")
    (run / "m.data").symlink_to(weights)
    go2("policy", "import", "run/m.onnx", *flags).refused("outside its own folder")


def test_a_bare_model_gets_the_layout_that_is_stated(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"obs": 2 * 26})
    terms = "--terms=roll_pitch:2,command:1:2:3,constant:0.5,leg_clocks,contacts,joint_pos"
    flags = "--preset=legged_gym", terms, "--history=2,newest_first,zeros"
    go2("policy", "import", "m.onnx", "--out=b", *flags).refused("--gait-period")
    go2("policy", "import", "m.onnx", "--out=b", *flags[:2], "--gait-period=0.5").refused("52", "--history")
    assert go2("policy", "import", "m.onnx", "--out=b", *flags, "--gait-period=0.5").status == 0

    def frame(f):
        tilt = np.array([np.arctan2(-f["g"][1], -f["g"][2]), np.arcsin(f["g"][0])])
        clocks = np.sin(2 * np.pi * (f["t"] / 0.5 + np.array([0, 0.5, 0.5, 0])))
        return [*2 * tilt, *f["c"] * [1, 2, 3], 0.5, *clocks, *[np.nan] * 4, *f["q"]]

    def observe(frames):
        return {"obs": np.concatenate([frame(frames[-1]), frame(frames[-2]) if frames[1:] else np.zeros(26)])}

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 20, 0.5, observe), ticks=15)


def test_an_actions_low_pass_filter_moves_the_targets_and_not_the_last_action(go2, tmp_path):
    action = {"scale": [0.25] * 12, "offset": POSE.tolist(), "low_pass_filter_cutoff_hz": 5}
    changes = {"actions": {"JointPositionAction": action}, "observations": {"last_action": {"params": {}}}}
    run = unitree_run(tmp_path / "run", joint_ids_map=URDF, default_joint_pos=POSE.tolist(), stiffness=25, **changes)
    write_model(run / "exported/policy.onnx", {"obs": 15})
    document = yaml.safe_load((run / "params/deploy.yaml").read_text())
    document["observations"]["projected_gravity"] = {"params": {}}
    (run / "params/deploy.yaml").write_text(yaml.safe_dump(document, sort_keys=False))
    assert "0.467 of the way" in go2("policy", "import", run, "--out=b").out
    facts = Facts(URDF, POSE, 0.25, 25, 0.5, lambda frames: {"obs": np.append(frames[-1]["a"], frames[-1]["g"])})
    facts.filter_share = 1 - np.exp(-2 * np.pi * 5 * 0.02)
    hold_against_core(load_bundle("b"), facts, ticks=10)


def test_nothing_is_replaced_unasked(go2, tmp_path):
    source = unitree_run(tmp_path / "run")
    assert go2("policy", "import", source, "--out=b").status == 0
    go2("policy", "import", source, "--out=b", "--kp=44").refused("--force")
    assert go2("policy", "import", source, "--out=b", "--kp=44", "--force").status == 0
    assert load_bundle("b").description.joints[0].kp == 44
    go2("policy", "import", source, "--out=run", "--force").refused("holds the source")
    go2("policy", "import", source, "--out=run/params", "--force").refused("not a bundle")
    go2("policy", "import", "b", "--out=c").refused("a bundle already")


class Recurrent(torch.nn.Module):
    """Keeps its state in buffers, as the trainers' TorchScript exports do."""

    def __init__(self):
        super().__init__()
        self.memory, self.actor = torch.nn.LSTM(48, 8, 2), torch.nn.Linear(8, 12)
        self.register_buffer("hidden_state", torch.zeros(2, 1, 8))
        self.register_buffer("cell_state", torch.zeros(2, 1, 8))

    def forward(self, x):
        features, (hidden, cell) = self.memory(x[None], (self.hidden_state, self.cell_state))
        self.hidden_state[:], self.cell_state[:] = hidden, cell
        return self.actor(features[0])


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_recurrent_torchscript_gets_its_state_in_the_open(go2, tmp_path):
    torch.jit.script(Recurrent()).save(tmp_path / "policy_lstm_1.pt")
    ended = go2("policy", "import", "policy_lstm_1.pt", "--out=b", "--preset=legged_gym")
    assert "'c_out' feeds 'c_in'" in ended.out and "differ by at most" in ended.out
    go2("policy", "import", "policy_lstm_1.pt", "--out=c", "--preset=legged_gym_rough").refused("235")
    torch.save({"model_state_dict": {}}, tmp_path / "checkpoint.pt")
    go2("policy", "import", "checkpoint.pt", "--out=c", "--preset=legged_gym").refused("training checkpoint")


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_an_rl_sar_policy_has_its_history_newest_first_from_zeros(go2, tmp_path):
    folder, network = tmp_path / "go2/mine", torch.nn.Sequential(torch.nn.Linear(45, 12), torch.nn.Tanh())
    folder.mkdir(parents=True)
    torch.jit.script(network).save(folder / "m.pt")
    config = {
        "model_name": "m.pt",
        "observations": ["commands", "dof_pos"],
        "observations_history": [0, 2, 4],
        "observations_history_priority": "time",
        "clip_obs": 0.5,
        "clip_actions_lower": [-0.1] * 12,
        "clip_actions_upper": [0.1] * 12,
        "commands_scale": [2, 2, 0.25],
        "dof_pos_scale": 1.5,
        "joint_mapping": URDF,
        "default_dof_pos": POSE.tolist(),
    } | {
        key: [value] * 12
        for key, value in {"rl_kp": 40, "rl_kd": 1, "action_scale": 0.25, "torque_limits": 33.5}.items()
    }
    (folder / "config.yaml").write_text(yaml.safe_dump({"a1/mine": config}))
    go2("policy", "import", folder, "--out=b").refused("another robot")
    (folder / "config.yaml").write_text(yaml.safe_dump({"go2/mine": config}))
    go2("policy", "import", folder, "--out=b").refused("--period")
    (folder.parent / "base.yaml").write_text("go2: {dt: 0.005, decimation: 4}")
    assert go2("policy", "import", folder, "--out=b").status == 0

    def observe(frames):
        seen = [np.zeros(15)] * 4 + [np.clip([*f["c"] * [2, 2, 0.25], *f["q"] * 1.5], -0.5, 0.5) for f in frames]
        return {"obs": np.concatenate([seen[-1], seen[-3], seen[-5]])}

    hold_against_core(
        load_bundle("b"), Facts(URDF, POSE, 0.25, 40, 1, observe, torque_nm=33.5, action_clip=0.1), ticks=12
    )


def test_clocks_have_cosines_and_any_phases(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"obs": 15})
    flags = "policy", "import", "m.onnx", "--out=b", "--preset=legged_gym", "--gait-period=0.3"
    go2(*flags, "--terms=clock:cos").refused("leg_clocks@0.25:0")
    go2(*flags, "--terms=leg_clocks@0:0:0:0:0").refused("up to 4 phases")
    assert (
        go2(
            *flags,
            "--terms=leg_clocks,leg_clocks:cos,leg_clocks:cos:2@0.1:-0.2,leg_phases@0.31,leg_clocks@0:0.25:0.5:0.75",
        ).status
        == 0
    )

    def observe(frames):
        turns = frames[-1]["t"] / 0.3
        trot, own, walk = (
            2 * np.pi * (turns + np.array(each)) for each in ([0, 0.5, 0.5, 0], [0.1, -0.2], [0, 0.25, 0.5, 0.75])
        )
        return {
            "obs": np.concatenate([np.sin(trot), np.cos(trot), 2 * np.cos(own), [(turns + 0.31) % 1], np.sin(walk)])
        }

    hold_against_core(load_bundle("b"), Facts(URDF, POSE, 0.25, 20, 0.5, observe), ticks=16)


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_playgrounds_g1_ends_in_two_cosines_and_two_sines(go2, tmp_path):
    torch.jit.script(torch.nn.Linear(103, 29)).save(tmp_path / "m.pt")
    go2("policy", "import", "m.pt", "--out=b", "--robot=g1", "--preset=legged_gym").refused("--preset legged_gym is")
    assert go2("policy", "import", "m.pt", "--out=b", "--robot=g1", "--preset=playground").status == 0
    bundle = load_bundle("b")
    observed = _core.Observer(bundle.spec).observe(_core.Status(), 0.1, [0] * 29, _core.Grid())
    phases = 2 * np.pi * 1.5 * 0.1 + np.array([0, np.pi])
    assert observed[-4:] == pytest.approx([*np.cos(phases), *np.sin(phases)], abs=1e-6)
    ankle = next(joint for joint in bundle.description.joints if joint.name == "right_ankle_pitch_joint")
    assert (ankle.default_rad, ankle.kp, ankle.kd, ankle.action_scale) == (-0.363, 20, 1, 0.5)


def test_an_impossible_pose_is_refused_with_the_order_in_which_it_fits(go2, tmp_path):
    write_model(tmp_path / "run/m.onnx", {"obs": 45})
    source = {"control_dt": 0.02, "kps": 25, "kds": 1, "action_scale": 0.25, "leg_joint2motor_idx": ISAAC}
    (tmp_path / "run/go2.yaml").write_text(yaml.safe_dump(source | {"default_angles": POSE.tolist()}))
    ended = go2("policy", "import", "run", "--out=b")
    ended.refused("go2.yaml: the Go2 cannot take this default pose", "the motors' order")
    go2("policy", "import", "run", "--out=b", "--default-pose=0").refused("--default-pose: ", "calf_joint is at 0")
    assert not (tmp_path / "b").exists()
    assert go2("policy", "import", "run", "--out=b", re.search(r"--default-pose=\S+\d", ended.err)[0]).status == 0
    pose = {joint.name: joint.default_rad for joint in load_bundle("b").description.joints}
    assert [pose[name] for name in JOINTS] == POSE.tolist()


def test_a_forced_import_keeps_the_other_files_and_its_card_does_not_claim_their_training(go2, tmp_path):
    shutil.copytree(load_bundle("blind").folder, tmp_path / "b")
    record = (tmp_path / "b/training.json").read_bytes()
    write_model(tmp_path / "m.onnx", {"obs": 48})
    assert "Transitions" in go2("policy", "card", "b").out
    ended = go2("policy", "import", "m.onnx", "--out=b", "--preset=legged_gym", "--force")
    assert "Kept b/training.json" in ended.out and "Kept b/card.md" in ended.out
    assert (tmp_path / "b/training.json").read_bytes() == record
    assert "is of another model" in go2("policy", "card", "b").out


def test_a_key_is_blamed_on_its_own_file_and_ignore_takes_a_list(go2, tmp_path):
    write_model(tmp_path / "go2/walks/mine/m.onnx", {"obs": 3})
    own = {"model_name": "m.onnx", "observations": ["gravity_vec"], "clip_obs": 9, "joint_mapping": URDF, "mine": 1}
    base = {"dt": 0.005, "decimation": 4, "rl_kp": 20, "rl_kd": 1, "action_scale": 1, "torque_limits": 20}
    base |= {"default_dof_pos": POSE.tolist(), "topic": "/a", "logs": "b"}
    (tmp_path / "go2/walks/mine/config.yaml").write_text(yaml.safe_dump({"go2/walks/mine": own}))
    (tmp_path / "go2/base.yaml").write_text(yaml.safe_dump({"go2": base}))
    command = "policy", "import", "go2/walks/mine", "--out=b"
    go2(*command).refused("go2/base.yaml: it has logs, topic,", "config.yaml: it has mine,", "--ignore logs,topic,mine")
    assert go2(*command, "--ignore=logs, topic", "--ignore=mine").status == 0
    (tmp_path / "go2/base.yaml").write_text(yaml.safe_dump({"go2": base | {"rl_kp": [20, 20]}}))
    go2(*command, "--force").refused("go2/base.yaml: rl_kp has 2 values")


def test_a_model_takes_no_file_of_the_users_for_its_weights(go2, tmp_path):
    write_model(tmp_path / "m.onnx", {"obs": 48}, save_as_external_data=True, location="diary.txt", size_threshold=0)
    go2("policy", "import", "m.onnx", "--out=b", "--preset=legged_gym").refused("diary.txt", "not named as weights")
