"""Any trainer's bundle as the start of a stage or as its teacher, and `go2 policy tune`."""

import dataclasses
import json
from pathlib import Path

import numpy as np
import onnx
import pytest
import torch
import yaml
from small_models import write_model

from go2_deploy import _core
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.go2.joints import JOINT_ORDERS, JOINTS
from go2_deploy.train.algorithms.networks import ACTORS, Tutored
from go2_deploy.train.algorithms.onnx_network import OnnxNetwork
from go2_deploy.train.algorithms.rollout import Collector
from go2_deploy.train.borrowed import borrowed_contract
from go2_deploy.train.contract import Contract, Layers
from go2_deploy.train.env.environment import Env
from go2_deploy.train.env.tutor import Teaching
from go2_deploy.train.pacing import paced
from go2_deploy.train.tuning import examination, verdict
from go2_deploy.train.tuning.examination import Finding
from go2_deploy.train.world import Task, World

TERMS = ("velocity_command", "base_lin_vel", "joint_pos", "last_action")
SMALL = "transitions: 64, robots: 4, steps: 8, minibatches: 1"
POSE_RAD = {"hip": 0.0, "thigh": 0.9, "calf": -1.8}


@pytest.fixture(autouse=True)
def quick(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("go2_deploy.train.export._PARITY_STEPS", 3)


class Foreign(torch.nn.Module):
    """A normaliser, an encoder of the history, and a mixture of experts, as published policies have them."""

    def __init__(self):
        super().__init__()
        self.register_buffer("mean", torch.linspace(-0.1, 0.1, 60))
        self.encoder = torch.nn.Sequential(torch.nn.Conv1d(2, 2, 3, padding=1), torch.nn.SiLU(), torch.nn.Flatten())
        self.norm = torch.nn.LayerNorm(60)
        self.gate = torch.nn.Linear(60, 3)
        self.experts = torch.nn.Linear(30, 36)

    def forward(self, seen):
        seen = (seen - self.mean) / 2
        code = torch.nn.functional.normalize(self.norm(self.encoder(seen.view(seen.shape[0], 2, -1))))
        actions = self.experts(seen[:, 30:].flip(1)).tanh().view(-1, 3, 12)
        return (self.gate(code).softmax(-1)[..., None] * actions).sum(1).clamp(-5, 5), code


def foreign(folder="theirs", terms=(), **changes):
    """Its joints are in Isaac's order, with gains of their own."""
    joints = [
        {"name": name, "default_rad": POSE_RAD[name.split("_")[1]], "kp": 40 if "calf" in name else 20, "kd": 1}
        | {"action_scale": 0.25}
        for name in JOINT_ORDERS["isaac"]
    ]
    description = {
        "format": 1,
        "period_s": 0.02,
        "action_delay_s": 0.004,
        "joints": joints,
        "commands": {"vx": [-1, 1.2], "vy": [-0.6, 0.6], "wz": [-1.2, 1.2]},
        "inputs": [{"name": "obs", "terms": [{"term": term, "history": 2} for term in TERMS] + list(terms)}],
        "action_output": "actions",
    } | changes
    memory = {each["input"]: each["output"] for each in changes.get("memory", [])}
    write_model(Path(folder, "policy.onnx"), {"obs": 60 + sum(term["size"] for term in terms)}, memory)
    if "ignored_outputs" in changes:
        torch.manual_seed(0)
        names = {"input_names": ["obs"], "output_names": ["actions", "code"]}
        torch.onnx.export(
            Foreign(), (torch.zeros(1, 60),), f"{folder}/policy.onnx", dynamo=False, opset_version=17, **names
        )
    Path(folder, "deploy.yaml").write_text(yaml.safe_dump(description))
    return load_bundle(folder)


def recipe(*stages, top=""):
    listed = ", ".join(f"{{{stage}, {SMALL}}}" for stage in stages)
    Path("r.yaml").write_text(f"{top}\nworld: {{tasks: {{level: {{terrain: flat, drive: free}}}}}}\nstages: [{listed}]")


def steady_world(**ranges):
    task = Task(terrain="flat", drive="forward", max_push_m_s=0, stop_share=0)
    return World.model_validate({"tasks": [task], "randomise": {"sensor_noise": 0} | ranges})


def lessons(policy, kind, teacher, world, steps=12):
    env = Env(world, policy, 3, kind, 0, 1, teacher=Teaching(teacher))
    torch.set_float32_matmul_precision("highest")
    collector = Collector(env, ACTORS[kind](policy), Tutored(policy), {})
    env.steps_left[:] = 1000
    return env, collector.collect(steps, 0.1).steps


@pytest.mark.parametrize("name", ["blind", "limp"])
def test_a_bundles_network_gives_onnx_runtimes_actions_for_a_batch(name):
    bundle = load_bundle(name)
    rows = torch.randn(2, 3, sum(tensor.size() for tensor in bundle.spec.model.inputs))
    runtime = _core.Model(onnxruntime_library(), bundle.spec.model)
    torch.set_float32_matmul_precision("highest")
    actions = OnnxNetwork(bundle)(rows).detach().flatten(0, 1).numpy()
    assert actions == pytest.approx(np.stack([runtime.run(row) for row in rows.flatten(0, 1).numpy()]), abs=1e-4)


@pytest.mark.filterwarnings("ignore::DeprecationWarning", "ignore:Constant folding")
def test_a_stage_trains_a_bundles_layers_and_keeps_all_else_of_it(go2):
    theirs = foreign(ignored_outputs=["code"])
    recipe("name: a, method: ppo, from_bundle: theirs", "name: b, start_from: a, export: mine")
    assert go2("train", "r.yaml", "--threads=1").status == 0
    mine = load_bundle("runs/r/bundles/mine")
    assert mine.description.model_dump(exclude={"about"}) == theirs.description.model_dump(exclude={"about"})
    before, after = (onnx.load_from_string(each.model.content).graph for each in (theirs, mine))
    assert before.node == after.node and before.output == after.output
    kept = {old.name for old, new in zip(before.initializer, after.initializer, strict=True) if old == new}
    assert kept == {"mean"}
    assert "| b | ppo |" in go2("policy", "card", mine.folder).out

    Path("theirs").rename("moved")
    Path("r.yaml").write_text(Path("r.yaml").read_text().replace("theirs", "moved"))
    assert go2("train", "r.yaml", "--stage=a").status == 0
    foreign("moved")
    go2("train", "r.yaml").refused("another bundles.from_bundle")


def test_a_bundle_drives_the_training_robots_by_its_own_order_gains_and_smoothing():
    description = foreign().description.model_dump(mode="json")
    foreign(joints=[joint | {"target_smoothing": 0.5, "action_clip": [-1, 1]} for joint in description["joints"]])
    env = Env(steady_world(motor_strength=[1, 1]), borrowed_contract("theirs", Layers()), 1, "bundle", 0, 1)
    env.start({})
    env.steps_left[:] = 100
    action = np.zeros((1, 12))
    action[0, JOINT_ORDERS["isaac"].index("RR_calf_joint")] = 3
    env.step(action, 0 * action)
    moved_rad = env.delays.newest_rad[0] - list(POSE_RAD.values()) * 4
    assert moved_rad == pytest.approx(0.125 * (np.arange(12) == JOINTS.index("RR_calf_joint")))
    assert env.observe()["bundle"][0, -12:] == pytest.approx(action[0] / 3)
    assert env.robots.batch.expand("actuator_gainprm")[0, :, 0] == pytest.approx([20, 20, 40] * 4, rel=0.051)


def test_a_bundle_teaches_itself_its_own_actions_and_what_it_says_later_where_there_is_delay():
    foreign()
    policy = borrowed_contract("theirs", Layers())
    steps = lessons(policy, "bundle", load_bundle("theirs"), steady_world(delay_s=[0, 0]))[1]
    assert steps["label"].numpy() == pytest.approx(steps["mean"].numpy(), abs=1e-6) and steps["label"].any()
    steps = lessons(policy, "bundle", load_bundle("theirs"), steady_world(delay_s=[0.03, 0.03]))[1]
    midway = (steps["lesson"][1:-1] + steps["lesson"][2:]) / 2
    assert steps["label"][:-2].numpy() == pytest.approx(midway.numpy(), abs=1e-6)


def test_a_teacher_with_other_gains_teaches_its_torques():
    theirs = foreign()
    model = onnx.load("theirs/policy.onnx")
    model.graph.initializer[0].raw_data = bytes(len(model.graph.initializer[0].raw_data))  # it holds its pose
    onnx.save(model, "theirs/policy.onnx")
    policy = Contract()
    env = Env(steady_world(), policy, 1, "blind", 0, 1, teacher=Teaching(load_bundle(str(theirs.folder))))
    env.start({})
    env.step(*np.ones((2, 1, 12)))
    targets_rad = [joint.default_rad for joint in policy.joints] + policy.action_scale * env.observe()["lesson"]
    robots = env.robots
    theirs_nm = (list(POSE_RAD.values()) * 4 - robots.joint_pos) * ([20, 20, 40] * 4) - robots.joint_vel
    assert policy.kp * (targets_rad - robots.joint_pos) - policy.kd * robots.joint_vel == pytest.approx(
        theirs_nm, abs=1e-4
    )


def sluggish():
    """The shipped blind, told 60 % of each command."""
    blind = load_bundle("blind")
    description = blind.description.model_dump(mode="json", exclude_defaults=True)
    description["inputs"][0]["terms"][2]["scale"] = [1.2]
    Path("slow").mkdir()
    Path("slow/deploy.yaml").write_text(yaml.safe_dump(description))
    Path("slow/policy.onnx").write_bytes(blind.model.content)
    return load_bundle("slow")


def test_a_sluggish_teacher_is_asked_for_more_than_is_wanted_and_for_nothing_at_a_stop():
    asking = paced(sluggish(), Contract(), steady_world(), 10, 1)
    wanted = np.array([[0.5, 0, 0], [0, 0, -0.6], [0, 0, 0]])
    asked = asking(wanted, np.zeros((3, 3)))
    assert asked == pytest.approx(wanted / 0.6, rel=0.3) and abs(asked[0, 0]) > 0.65
    lagging = asking(wanted, np.tile([-0.1, 0, 0], (3, 1)))
    assert lagging[0, 0] > asked[0, 0] and not lagging[2].any()


def test_a_teacher_that_is_asked_for_more_keeps_in_step_with_its_pupil():
    policy = borrowed_contract("blind", Layers())
    env = Env(
        steady_world(delay_s=[0, 0]), policy, 1, "bundle", 0, 1, teacher=Teaching(policy.bundle, lambda v, _: 2 * v)
    )
    actor = ACTORS["bundle"](policy)
    torch.set_float32_matmul_precision("highest")
    collector = Collector(env, actor, Tutored(policy), {})
    env.steps_left[:] = 1000
    steps = collector.collect(60, 0.0).steps
    asked_twice = steps["bundle"].clone()
    asked_twice.view(60, 1, 5, 48)[..., 6:9] *= 2
    assert asked_twice[-1, 0, 6] > 0.5
    assert steps["lesson"].numpy() == pytest.approx(actor.network(asked_twice).detach().numpy(), abs=1e-4)


@pytest.mark.parametrize("teacher", ["student", "./recurrent"])
def test_our_network_learns_from_a_recurrent_bundle_with_or_without_a_map(go2, teacher):
    foreign("recurrent", memory=[{"input": "h", "output": "h2"}])
    recipe(f"name: a, method: distil, actor: blind, teacher_bundle: {teacher}, mirror: true, export: mine")
    assert go2("train", "r.yaml", "--threads=1").status == 0
    (record,) = json.loads(Path("runs/r/bundles/mine/training.json").read_text())["stages"]
    assert record["bundles"] == {"teacher_bundle": load_bundle(teacher).sha256}
    assert torch.load("runs/r/a.pt")["actor"]["policy.net.6.bias"].any()  # it starts at zero


def with_an_unknown_operator():
    foreign()
    model = onnx.load("theirs/policy.onnx")
    model.graph.node[-1].op_type = "Atan"
    onnx.save(model, "theirs/policy.onnx")


@pytest.mark.parametrize(
    ("name", "make", "cause"),
    [
        ("student", None, "recurrent, with the memory 'memory_in'"),
        ("mpc", None, "it is an MPC"),
        ("limp", None, "for a damaged robot"),
        ("theirs", lambda: foreign(period_s=0.01), "its period_s is 0.01"),
        ("theirs", lambda: foreign(terms=[{"term": "external", "name": "depth", "size": 2}]), "input 'depth'"),
        ("theirs", with_an_unknown_operator, "the ONNX operator Atan"),
    ],
)
def test_what_cannot_be_tuned_is_refused_by_name(go2, name, make, cause):
    if make:
        make()
    go2("policy", "tune", name, "--out=tuned").refused(cause)
    assert not Path("tuned").exists()


@pytest.mark.parametrize(
    ("keys", "top", "cause"),
    [
        ("world: {rewards: {gait: 1}}", "", "'gait' follows the term gait_phase"),
        ("actor: blind", "", "leave out 'actor'"),
        ("teacher_bundle: theirs", "", "no effect in PPO without 'imitation'"),
        ("epochs: 1", "policy: {kp: 40}", "'policy.kp' has no effect"),
    ],
)
def test_a_key_that_does_not_go_with_a_bundle_is_refused(go2, keys, top, cause):
    foreign()
    recipe(f"name: a, method: ppo, from_bundle: theirs, {keys}", top=top)
    go2("train", "r.yaml").refused(cause)


def test_tuning_replaces_neither_its_source_nor_another_bundle(go2):
    foreign()
    foreign("other")
    go2("policy", "tune", "theirs", "--out=theirs").refused("the bundle itself")
    go2("policy", "tune", "theirs", "--out=other").refused("did not write it")
    go2("policy", "tune", "theirs", "--out=new", "--minutes=0").refused("--minutes")


def test_a_change_counts_only_beyond_chance_and_by_each_robots_own_error():
    def walks(*shares):
        return Finding(len(shares), len(shares), list(shares), [])

    slow = walks(*np.linspace(0.6, 0.75, 12))
    true = walks(*np.linspace(0.95, 1.05, 12))
    assert (verdict.change(slow, true), verdict.change(true, slow)) == ("better", "worse")
    assert verdict.change(slow, walks(*[0.67, 1.33] * 6)) == "same"
    counted = [Finding(20, passed, [], []) for passed in (10, 12, 20)]
    assert [verdict.change(counted[0], after) for after in counted] == ["same", "same", "better"]


def test_tuning_trains_around_a_twin_ends_with_a_table_and_says_that_nothing_got_better(go2, monkeypatch):
    def two_walks(bundle, config, topics_for=examination.topics_for):
        return [dataclasses.replace(topic, runs=1) for topic in topics_for(bundle, config) if "Pushes" in topic.name]

    monkeypatch.setattr(examination, "topics_for", two_walks)
    monkeypatch.setattr("go2_deploy.train.pacing._WALKS_PER_ROBOT", 1)
    monkeypatch.setattr("go2_deploy.train.pacing._SETTLING_S", 0.1)
    monkeypatch.setattr("go2_deploy.train.pacing._MEASURING_S", 0.1)
    Path("twin.yaml").write_text("sim: {payload_kg: 4, command_delay_s: 0.02}")
    tune = ("policy", "tune", "blind", "--out=tuned", "--config=twin.yaml", "--minutes=0.01", "--threads=1")
    ended = go2(*tune)
    assert ended.status == 0 and "Pushes of 1.5 m/s" in ended.out and "made nothing better" in ended.out
    tuned = load_bundle("tuned")
    assert tuned.description.inputs == load_bundle("blind").description.inputs != []
    assert tuned.model.content != load_bundle("blind").model.content
    ranges = json.loads(Path("tuned/training.json").read_text())["stages"][-1]["world"]["randomise"]
    assert (
        np.mean(ranges["payload_kg"]) == pytest.approx(4) and ranges["delay_s"][0] < 0.02 < 0.05 < ranges["delay_s"][1]
    )


@pytest.mark.long
def test_tuning_brings_a_sluggish_policy_up_to_speed(go2, monkeypatch):
    sluggish()
    topics_for = examination.topics_for
    monkeypatch.setattr(examination, "topics_for", lambda *given: topics_for(*given)[:1])
    (row,) = go2("policy", "tune", "slow", "--out=tuned", "--minutes=0.7", "--threads=1", "--json").json["rows"]
    assert row["change"] == "better" and np.mean(row["before"]["shares"]) < 0.75 < 0.88 < np.mean(
        row["after"]["shares"]
    )
