import runpy
import shlex
import shutil
import sys
from types import SimpleNamespace

import pytest
import yaml
from planted import changed_blind, slow, sprawled, twitchy
from support import ROOT, SHARED, needs_shared

import go2_deploy
from go2_deploy.api.candidates import candidates
from go2_deploy.evaluation.policy_check.bisection import bisect
from go2_deploy.evaluation.stress import trainer_motors
from go2_deploy.evaluation.stress.factors import FACTORS
from go2_deploy.evaluation.stress.plan import Request, load_plan
from go2_deploy.evaluation.stress.runner import run_stress
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.robots.go2.fleet import FLEET
from go2_deploy.sim.physx import extra

BRIEFLY = ("--runs=1", "--workers=1", "--out=out")


def plan_of(*names, **request):
    return load_plan(candidates(list(map(str, names))), Request(**request))


@pytest.mark.parametrize("edge", [0.0, 0.013, 0.31, 0.99])
def test_bisection_brackets_an_edge_closely(edge):
    borne, failed = bisect(lambda amount: amount > edge, 1.0, 0.01)
    assert borne <= edge < failed <= borne + max(0.01, 0.07 * borne) + 1e-9
    assert bisect(lambda _: False, 1.0, 0.01) == (1.0, None)


def test_every_way_of_every_factor_changes_the_run_and_builds_on_the_twin(tmp_path):
    (tmp_path / "twin.yaml").write_text("sim: {command_delay_s: 0.006, joints: {calf: {armature: 0.02}}}")
    walk = plan_of("blind", config=tmp_path / "twin.yaml").walks["blind"]

    def deciding(ordeal):
        return repr((ordeal.settings, ordeal.lineup.walk.sha256, ordeal.push_m_s, ordeal.obstacle))

    worse = [worsen(walk, factor.most) for factor in FACTORS.values() for worsen in factor.ways.values()]
    assert len({deciding(each) for each in [walk, *worse]}) == len(worse) + 1
    assert FACTORS["delay_s"].ways[""](walk, 0.01).settings.sim.command_delay_s == pytest.approx(0.016)
    assert FACTORS["armature_lost_share"].ways[""](walk, 0.5).settings.sim.joints["FL_calf_joint"].armature == 0.01


def test_planted_weaknesses_are_found_ranked_and_plotted_over_the_iterations(go2, tmp_path):
    changed_blind(tmp_path / "run <b>/100", twitchy)
    changed_blind(tmp_path / "run <b>/200")
    changed_blind(tmp_path / "run <b>/300", sprawled)
    ended = go2("policy", "stress", "run <b>", "--only=delay_s", "--only=heat_s", *BRIEFLY, "--json")
    sound, *others = ended.json["policies"]
    late, hot = sorted(others, key=lambda each: each["trained_for"])
    assert sound["name"] == "run <b>/200"
    assert late["edges"]["delay_s"] < 0.025 < 0.04 < sound["edges"]["delay_s"]
    assert late["factors"]["delay_s"]["how"] == "shakes"
    assert hot["edges"]["heat_s"] < 900 < sound["edges"]["heat_s"]
    assert hot["factors"]["heat_s"]["margin"] < 0 and "calf_joint" in hot["factors"]["heat_s"]["detail"]
    assert "go2 policy tune 'run <b>/300'" in " ".join(hot["suggestions"])
    assert "PhysX was not tried" in " ".join(sound["answer"])
    report = (tmp_path / "out/report.html").read_text()
    assert report.count("<svg") == 3 * 2 + 1
    assert "The score of run &lt;b&gt;" in report and "run <b>" not in report


def test_the_mildest_combination_replays_and_is_smaller_than_its_robot(go2, tmp_path):
    (tmp_path / "twin.yaml").write_text("sim: {command_delay_s: 0.018}")
    folder = changed_blind(tmp_path / "mine", twitchy)
    flags = ["--config=twin.yaml", "--only=fleet", "--robots=1", "--seed=3", *BRIEFLY, "--json"]
    (policy,) = go2("policy", "stress", folder, *flags).json["policies"]
    assert policy["fleet"]["survived"] == 0 and policy["fleet"]["interval"][1] == pytest.approx(0.79, abs=0.01)
    assert len(policy["mildest"]["flaws"]) <= 5
    replayed = go2(*shlex.split(policy["mildest"]["command"])[1:], "--json")
    assert replayed.status == 1
    assert replayed.json["detail"] == policy["mildest"]["detail"]
    assert go2("policy", "stress", "blind", "--replay", "--config=out/mildest-1.yaml", "--seed=3").status == 0


@pytest.mark.long
def test_where_no_drawn_robot_fails_the_combination_lies_beyond_the_fleet(go2):
    (policy,) = go2("policy", "stress", "blind", "--only=fleet", "--robots=2", *BRIEFLY, "--json").json["policies"]
    assert policy["fleet"]["survived"] == 2 and policy["mildest"]["times_real"] > 1
    assert go2(*shlex.split(policy["mildest"]["command"])[1:], "--json").json["detail"] == policy["mildest"]["detail"]


def test_apply_writes_what_was_measured_and_a_slow_policy_is_told_of_the_trim(go2, tmp_path):
    def boastful(description):
        slow(description)
        description["abilities"]["gap_m"] = 0.3

    folder = changed_blind(tmp_path / "mine", boastful)
    before = (folder / "deploy.yaml").read_text()
    ended = go2("policy", "stress", folder, "--only=gap_m", "--apply", *BRIEFLY, "--json")
    (policy,) = ended.json["policies"]
    abilities = load_bundle(str(folder)).description.abilities
    assert abilities.gap_m == policy["edges"]["gap_m"] < 0.1
    assert abilities.drop_m == yaml.safe_load(before)["abilities"]["drop_m"]
    assert (folder / "deploy.before-1.yaml").read_text() == before
    assert "trim:" in " ".join(policy["suggestions"])


def test_an_interrupted_test_resumes(tmp_path):
    plan = plan_of("blind", only=("heat_s",), runs=2)

    def interrupt(done):
        if done:
            raise KeyboardInterrupt

    with pytest.raises(go2_deploy.errors.Interrupted):
        run_stress(plan, tmp_path, 1, progress=interrupt)
    counts = []
    results, _ = run_stress(plan, tmp_path, 1, progress=counts.append)
    assert counts[:2] == [1, 2] and results["policies"][0]["walk"]["survived"] == 2


@pytest.mark.long
def test_a_cluster_gives_the_same_edges(tmp_path):
    distributed = pytest.importorskip("distributed")
    flags = {"only": "delay_s", "runs": 1}
    with distributed.LocalCluster(n_workers=1, threads_per_worker=1, host="127.0.0.1", dashboard_address=None) as local:
        spread = go2_deploy.stress_policy("blind", out=tmp_path / "a", cluster=local.scheduler_address, **flags)
    assert spread["policies"] == go2_deploy.stress_policy("blind", out=tmp_path / "b", **flags)["policies"]


@pytest.mark.long
def test_other_seeds_move_an_edge_by_under_a_fifth(tmp_path):
    only = ["delay_s", "payload_kg", "motor_strength", "step_m"]
    first, second = (
        go2_deploy.stress_policy("blind", only=only, seed=seed, out=tmp_path / str(seed))["policies"][0]
        for seed in (0, 100)
    )
    assert all(each["how"] for each in first["factors"].values())
    assert second["edges"] == pytest.approx(first["edges"], rel=0.2)


@pytest.mark.long
def test_the_other_engine_is_tried_or_said_not_to_be(go2):
    engine = go2("policy", "stress", "blind", "--only=engine", *BRIEFLY, "--json").json["policies"][0]["engine"]
    if extra.installed():
        assert engine["survived"] == 1 and engine["speed_share"] == pytest.approx(1, abs=0.15)
    else:
        assert engine["not_tried"] and "survived" not in engine


@needs_shared
def test_a_folder_of_exports_gives_each_with_its_iteration(tmp_path):
    source = SHARED / "policies/rl_lab_velocity"
    shutil.copytree(source / "params", tmp_path / "run7/params")
    (tmp_path / "run7/exported").mkdir()
    for iteration in (50, 1000):
        shutil.copyfile(source / "exported/policy.onnx", tmp_path / f"run7/exported/model_{iteration}.onnx")
    (whole,) = candidates([str(source)])
    found = candidates([str(tmp_path / "run7")])
    assert sorted(each.trained_for for each in found) == [50, 1000]
    assert {each.bundle.sha256 for each in found} == {whole.bundle.sha256}
    assert not any(each.is_stored for each in found)


@pytest.mark.long
def test_our_own_run_gives_its_stages_but_for_the_teachers():
    pytest.importorskip("torch")
    with pytest.warns(UserWarning, match="left out: .*climb.pt"):
        found = {each.bundle.name: each for each in candidates([str(ROOT / "checkpoints/stairs")])}
    assert found["copy-blind"].trained_for < found["feel"].trained_for
    assert not found["feel"].bundle.spec.needs_map() and found["see"].bundle.spec.needs_map()


def test_the_trainers_motors_are_the_twins_where_it_states_them(tmp_path, monkeypatch):
    (tmp_path / "twin.yaml").write_text("sim: {joints: {FL_calf_joint: {armature: 0.02}}}")
    walk = plan_of("blind", config=tmp_path / "twin.yaml").walks["blind"]
    for module in ("isaaclab.actuators", "mjlab.actuator"):
        monkeypatch.setitem(sys.modules, module, SimpleNamespace(DelayedPDActuatorCfg=dict, DcMotorActuatorCfg=dict))
    made = {}
    for name, text in trainer_motors.files(walk, walk.lineup.walk, with_fleet=True).items():
        (tmp_path / name).write_text(text)
        made[name] = runpy.run_path(str(tmp_path / name))
    isaac = made[trainer_motors.ISAAC_LAB]
    row = FLEET["calf_armature"]
    assert isaac["ACTUATORS"]["FL_calf_joint"]["armature"] == 0.02
    assert isaac["JOINTS"]["FR_calf_joint"]["armature"] == (row.low, row.high)
    hip = made[trainer_motors.MJLAB]["ACTUATORS"][0]
    at_the_corner_nm = hip["saturation_effort"] * (1 - 13.5 / hip["velocity_limit"])
    assert at_the_corner_nm == pytest.approx(hip["effort_limit"], abs=0.02)
    assert hip["delay_max_lag"] * 0.005 >= walk.lineup.walk.description.action_delay_s + FLEET["command_delay_s"].high


def test_bad_input_is_refused_before_any_run(go2, tmp_path):
    go2("policy", "stress", "blind", "--only=delay").refused("--only", "delay_s")
    go2("policy", "stress", "blind", "blind").refused("given twice")
    go2("policy", "stress", "g1-mpc").refused("only the Go2")
    go2("policy", "stress", "nonesuch").refused("nonesuch")
    go2("policy", "stress", "blind", "--apply").refused("never changed")
    go2("policy", "stress", "blind", "--record=a.mcap").refused("--record", "--replay")
    go2("policy", "stress", "blind", "student", "--replay").refused("one policy")
    (tmp_path / "out").mkdir()
    go2("policy", "stress", "out").refused("no exported model", "go2 policy import")
    (tmp_path / "out/mjlab_motors.py").write_text("mine")
    go2("policy", "stress", "blind", "--out=out").refused("mjlab_motors.py", "did not write it")
    assert not (tmp_path / "results").exists()
