"""Training checkpoints with rsl_rl's keys, held against the network that they were saved from."""

import os

import numpy as np
import pytest
import torch
import yaml
from small_models import write_model
from support import SHARED, needs_shared
from torch import nn

import go2_deploy
from go2_deploy import _core
from go2_deploy.api.candidates import candidates
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.catalogue import G1

SIZE = 48
PREFIXES = {
    # version: what holds the weights, and the prefixes of the layers, the recurrent layer and the normaliser
    "2": ("model_state_dict", "actor.", "memory_a.rnn.", None),
    "3": ("model_state_dict", "actor.", "memory_a.rnn.", "actor_obs_normalizer."),
    "3, a student": ("model_state_dict", "student.", "memory_s.rnn.", "student_obs_normalizer."),
    "5": ("actor_state_dict", "mlp.", "rnn.rnn.", "obs_normalizer."),
    "5, a student": ("student_state_dict", "mlp.", "rnn.rnn.", "obs_normalizer."),
}
ENV = """
sim: {dt: 0.005}
decimation: 4
scene:
  robot:
    spawn: {usd_path: go2.usd}
    init_state: {joint_pos: {.*thigh_joint: 0.8, .*calf_joint: -1.5}}
    actuators: {legs: {joint_names_expr: [.*], stiffness: 25, damping: 0.5}}
observations:
  policy:
    v: {func: base_lin_vel}
    w: {func: base_ang_vel}
    g: {func: projected_gravity}
    c: {func: generated_commands, params: {command_name: wish}}
    q: {func: joint_pos_rel}
    dq: {func: joint_vel_rel}
    a: {func: last_action}
actions: {legs: {class_type: JointPositionAction, joint_names: [.*], scale: 0.25}}
commands: {wish: {ranges: {lin_vel_x: [-1, 1], lin_vel_y: [-1, 1], ang_vel_z: [-1, 1]}}}
"""


class Actor:
    def __init__(self, rnn=None, activation=nn.ELU, normalised=False, size=SIZE, outputs=12, seed=0):
        torch.manual_seed(seed)
        self.rnn = rnn and rnn(size, 6, 2)
        self.layers = nn.Sequential(nn.Linear(6 if rnn else size, 8), activation(), nn.Linear(8, outputs))
        self.normaliser = {"_mean": torch.randn(1, size), "_std": torch.rand(1, size) / 5} if normalised else {}

    @torch.no_grad()
    def __call__(self, observations):
        values = torch.tensor(observations)
        if self.normaliser:
            values = (values - self.normaliser["_mean"]) / (self.normaliser["_std"] + 0.01)
        return self.layers(self.rnn(values)[0] if self.rnn else values).numpy()

    def save(self, path, version="2", inside=None, **beside):
        holder, layers, rnn, normaliser = PREFIXES[version]
        weights = self.layers.state_dict(prefix=layers) | (self.rnn.state_dict(prefix=rnn) if self.rnn else {})
        if normaliser:
            weights |= {normaliser + key: value for key, value in self.normaliser.items()}
        elif self.normaliser:
            beside |= {"obs_norm_state_dict": self.normaliser, "critic_obs_norm_state_dict": {}}
        weights |= {"critic.0.weight": torch.ones(1, 3)} | (inside or {})
        path.parent.mkdir(parents=True, exist_ok=True)
        torch.save({holder: weights, "optimizer_state_dict": {}, "iter": 7, "infos": None} | beside, path)
        return self


def run_with(folder, agent=None, env=ENV):
    (folder / "params").mkdir(parents=True)
    (folder / "params/env.yaml").write_text(env)
    (folder / "params/agent.yaml").write_text(yaml.safe_dump(agent or {"policy": {"activation": "elu"}}))
    return folder


def assert_acts_as(name, network, size=SIZE):
    """Over a sequence, as the controller runs it."""
    spec = load_bundle(name).spec.model
    model = _core.Model(onnxruntime_library(), spec)
    observations = np.random.default_rng(0).normal(0, 0.5, (20, size)).astype("f4")
    memory = np.zeros(sum(tensor.size() for tensor in spec.inputs) - size)
    for observation, expected in zip(observations, network(observations), strict=True):
        outputs = model.run(np.append(observation, memory).astype("f4"))
        np.testing.assert_allclose(outputs[: len(expected)], expected, atol=2e-5)
        memory = outputs[len(expected) :]


@pytest.mark.parametrize("rnn", [None, nn.LSTM, nn.GRU])
@pytest.mark.parametrize("version", PREFIXES)
def test_a_checkpoint_acts_as_its_actor(go2, tmp_path, version, rnn):
    section = {"5": "actor", "5, a student": "student"}.get(version, "policy")
    run = run_with(tmp_path / "run", {section: {"activation": "Tanh"}})
    actor = Actor(rnn, nn.Tanh, normalised=True).save(run / "model_9.pt", version)
    assert go2("policy", "import", "run/model_9.pt", "--out=b").status == 0
    assert_acts_as("b", actor)


def test_a_run_gives_its_newest_checkpoint_unless_it_has_an_export(go2, tmp_path):
    run = run_with(tmp_path / "runs/monday")
    newest = Actor(seed=1).save(run / "model_1000.pt")
    Actor(seed=2).save(run / "model_950.pt")
    assert "Took model_1000.pt, the newest" in go2("policy", "import", run, "--out=b").out
    assert_acts_as("b", newest)
    go2("policy", "import", "runs", "--out=c").refused("folder of runs", "runs/monday")
    write_model(run / "exported/policy.onnx", {"obs": SIZE})
    assert f"--model {run}/model_1000.pt" in go2("policy", "import", run, "--out=c").out
    assert load_bundle("c").model.content == (run / "exported/policy.onnx").read_bytes()


def test_a_stress_test_takes_a_few_of_a_runs_checkpoints(tmp_path):
    run = run_with(tmp_path / "run")
    for iteration in range(0, 800, 50):
        Actor().save(run / f"model_{iteration}.pt")
    with pytest.warns(go2_deploy.Go2Warning, match="8 of its 16"):
        assert [each.trained_for for each in candidates([str(run)])] == list(range(50, 800, 100))


def test_without_params_the_activation_is_the_presets_or_is_asked_for(go2, tmp_path):
    Actor().save(tmp_path / "model_1.pt")
    bare = "--kp=20 --kd=1 --action-scale=1 --period=0.02 --joint-order=sdk --default-pose=" + "0,1,-2," * 3 + "0,1,-2"
    terms = "--terms=lin_vel,ang_vel,gravity,command,joint_pos,joint_vel,last_action"
    go2("policy", "import", "model_1.pt", "--out=b", terms, *bare.split()).refused("--activation")
    assert "elu from the Isaac Lab preset" in go2("policy", "import", ".", "--out=b", "--preset=isaaclab").out
    assert_acts_as("b", Actor())
    go2("policy", "import", ".", "--out=c", "--preset=isaaclab", "--activation=relo").refused("'relu'")
    assert go2("policy", "import", ".", "--out=c", "--preset=isaaclab", "--activation=relu").status == 0
    assert_acts_as("c", Actor(activation=nn.ReLU))


def beta_mean(values):
    alpha, beta = np.hsplit(np.logaddexp(0, values) + 1, 2)
    return -2 + 5 * alpha / (alpha + beta)


@pytest.mark.parametrize(
    ("distribution", "inside", "mean"),
    [
        ("HeteroscedasticGaussian", {}, lambda values: values[:, :12]),
        ("Beta", {}, beta_mean),
        (
            "SquashedGaussian",
            {"distribution.range_scale": torch.tensor(2.5), "distribution.range_offset": torch.tensor(0.5)},
            lambda values: 0.5 + 2.5 * np.tanh(values[:, :12]),
        ),
    ],
)
def test_the_action_is_the_mean_of_its_distribution(go2, tmp_path, distribution, inside, mean):
    stated = {"class_name": f"{distribution}Distribution", "action_range": [-2, 3]}
    run = run_with(tmp_path / "run", {"actor": {"activation": "elu", "distribution_cfg": stated}})
    actor = Actor(outputs=24).save(run / "model_1.pt", "5", inside)
    assert go2("policy", "import", run, "--out=b").status == 0
    assert_acts_as("b", lambda observations: mean(actor(observations)))
    (run / "params/agent.yaml").unlink()
    if not inside:
        go2("policy", "import", run, "--out=c", "--activation=elu").refused("agent.yaml", "distribution")


class Runs:
    def __init__(self, function, *arguments):
        self.call = function, arguments

    def __reduce__(self):
        return self.call


@pytest.mark.filterwarnings("ignore::DeprecationWarning")
def test_nothing_in_a_checkpoint_runs(go2, tmp_path):
    run, marker = run_with(tmp_path / "run"), tmp_path / "ran"
    infos = [Runs(open, str(marker), "w"), np.float64(1), np.ones(3)]
    actor = Actor().save(run / "model_1.pt", infos=infos)
    assert go2("policy", "import", run, "--out=b").status == 0
    assert_acts_as("b", actor)
    Actor().save(run / "model_2.pt", infos=Runs(os.mkdir, str(marker)))
    go2("policy", "import", run, "--out=c").refused("model_2.pt", "without running its code")
    torch.jit.script(actor.layers).save(run / "model_3.pt")
    go2("policy", "import", run, "--out=c").refused("model_3.pt", "is TorchScript")
    assert not marker.exists()


@pytest.mark.parametrize(
    ("agent", "inside", "beside", "causes"),
    [
        ({}, {"estimator.0.weight": torch.ones(3, 3)}, {}, ["model_1.pt: it has estimator", "--ignore estimator"]),
        ({}, {}, {"launches": 1, "transitions": 2}, ["checkpoint of `go2 train`"]),
        ({}, {}, {"my_normaliser": {}}, ["model_1.pt: it has my_normaliser"]),
        ({}, {}, {"depth_encoder_state_dict": {}}, ["model_1.pt: it needs a depth image"]),
        ({}, {"actor_cnns.front.0.weight": torch.ones(3)}, {}, ["it needs a depth image"]),
        ({}, {"actor.0.bias": torch.full((8,), torch.nan)}, {}, ["not finite"]),
        ({}, {"actor.1.weight": torch.ones(8)}, {}, ["other layers than linear ones"]),
        ({}, {"actor.2.weight": torch.ones(12, 9)}, {}, ["not built as rsl_rl's"]),
        ({}, {"actor.0.weight": torch.ones(8, 45)}, {}, ["[1, 45]", "48 values"]),
        ({}, {"actor.0.weight": torch.ones(1, 1).expand(10**5, 10**5)}, {}, ["limit of 256 MiB"]),
        ({"empirical_normalization": True}, {}, {}, ["no observation normaliser", "agent.yaml"]),
        ({"policy": {"class_name": "Mine", "squash": True}}, {}, {}, ["agent.yaml: it has policy.squash, policy.cl"]),
        ({"policy": {"activation": "snake"}}, {}, {}, ["agent.yaml: the activation 'snake'"]),
    ],
)
def test_a_checkpoint_that_is_not_the_stock_actor_gets_its_cause(go2, tmp_path, agent, inside, beside, causes):
    run = run_with(tmp_path / "run", {"policy": {"activation": "elu"}} | agent)
    Actor().save(run / "model_1.pt", inside=inside, **beside)
    go2("policy", "import", run, "--out=b").refused(*causes)
    assert not (tmp_path / "b").exists()


def test_a_truncated_checkpoint_or_a_pickled_module_is_named(go2, tmp_path):
    run = run_with(tmp_path / "run")
    actor = Actor().save(run / "model_1.pt")
    (run / "model_2.pt").write_bytes((run / "model_1.pt").read_bytes()[:900])
    go2("policy", "import", run, "--out=b").refused("model_2.pt", "truncated")
    torch.save(actor.layers, run / "model_2.pt")
    go2("policy", "import", run, "--out=b").refused("model_2.pt", "pickled Python object")


def test_terms_stand_in_for_a_runs_own_functions(go2, tmp_path):
    Actor().save(run_with(tmp_path / "run", env=ENV.replace("base_ang_vel", "my_gyro")) / "model_1.pt")
    go2("policy", "import", "run", "--out=b").refused("env.yaml", "'my_gyro'", "--terms")
    terms = "--terms=lin_vel,ang_vel,gravity,command,joint_pos,joint_vel,last_action"
    described = go2("policy", "import", "run", "--out=b", terms, "--json").json["description"]
    assert described["inputs"][0]["terms"][1]["term"] == "base_ang_vel" and described["joints"][0]["kp"] == 25


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("{func: base_ang_vel}", "{func: image, params: {data_type: depth}}", "it needs a depth image"),
        ("{wish: {", "{wish: {class_type: 'a.b:MotionCommand', ", "it tracks a recorded motion"),
        ("{wish: {", "{wish: {class_type: 'a.b:UniformPose2dCommand', ", "it follows a goal"),
    ],
)
def test_a_policy_for_another_job_is_told_just_that(go2, tmp_path, old, new, cause):
    run_with(tmp_path / "run", env=ENV.replace(old, new).replace("base_lin_vel", "unheard_of").replace("go2", "h1"))
    ended = go2("policy", "import", "run", "--out=b")
    ended.refused(f"run/params/env.yaml: {cause}")
    assert "--" not in ended.err


@pytest.mark.parametrize(
    ("driven", "motors"),
    [
        ([".*"], [G1.joints.index(name) for name in G1.joint_orders["isaac"]]),
        (
            [".*_(hip|knee|ankle|shoulder|elbow)_.*", "waist_yaw_joint", ".*wrist_roll_joint"],
            [0, 6, 12, 1, 7, 15, 22, 2, 8, 16, 23, 3, 9, 17, 24, 4, 10, 18, 25, 5, 11, 19, 26],
        ),
    ],
)
def test_a_g1s_run_has_its_joints_by_their_depth(go2, tmp_path, driven, motors):
    env = yaml.safe_load(ENV.replace("go2.usd", "g1_rev_1_0.usd"))
    env["scene"]["robot"]["actuators"]["legs"]["joint_names_expr"] = driven
    run = run_with(tmp_path / "run", env=yaml.safe_dump(env, sort_keys=False))
    Actor(size=12 + 3 * len(motors), outputs=len(motors)).save(run / "model_1.pt")
    assert go2("policy", "import", run, "--out=b").status == 0
    assert [G1.joints.index(joint.name) for joint in load_bundle("b").description.joints] == motors

    unitrees = {"joint_ids_map": motors, "step_dt": 0.02, "stiffness": list(range(1, max(motors) + 2)), "damping": 1}
    names = "base_lin_vel base_ang_vel projected_gravity velocity_commands joint_pos_rel joint_vel_rel last_action"
    unitrees["observations"] = {name: {"params": {}} for name in names.split()}
    unitrees |= {"default_joint_pos": 0, "actions": {"JointPositionAction": {"scale": 0.25}}}
    (run / "params/deploy.yaml").write_text(yaml.safe_dump(unitrees, sort_keys=False))
    assert go2("policy", "import", run, "--out=c").status == 0
    assert [joint.kp - 1 for joint in load_bundle("c").description.joints] == motors


def test_an_mjlab_checkpoint_is_described_by_the_export_beside_it(go2, tmp_path):
    import onnx

    write_model(tmp_path / "run/run.onnx", {"obs": 15})
    model = onnx.load(tmp_path / "run/run.onnx")
    values = {"default_joint_pos": "0,0.9,-1.8," * 3 + "0,0.9,-1.8", "joint_stiffness": "33", "joint_damping": "1"}
    names = {"joint_names": ",".join(load_bundle("blind").robot.joints), "observation_names": "command,joint_pos"}
    onnx.helper.set_model_props(model, values | names | {"action_scale": "0.5"})
    onnx.save(model, tmp_path / "run/run.onnx")
    actor = Actor(size=15).save(tmp_path / "run/model_50.pt", "5")
    assert go2("policy", "import", "run/model_50.pt", "--out=b", "--period=0.02", "--activation=elu").status == 0
    assert load_bundle("b").description.joints[0].kp == 33
    assert_acts_as("b", actor, 15)


@needs_shared
def test_the_isaac_lab_preset_is_what_its_stock_run_says(go2):
    run = SHARED / "policies/isaaclab_rough_heightscan"
    described = go2("policy", "import", run, "--out=b", "--json").json
    assert (
        go2("policy", "import", run, "--out=c", "--preset=isaaclab_rough", "--json").json["sha256"]
        == described["sha256"]
    )
