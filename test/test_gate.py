"""`go2 policy check` as the gate for a first walk, and what it remembers."""

import numpy as np
import pytest
from planted import changed_blind, slow, sprawled, twitchy
from rehearsal import Rehearsal

from go2_deploy import _core
from go2_deploy.base import resources
from go2_deploy.base.settings import load_settings
from go2_deploy.cli.check import require_pass
from go2_deploy.errors import Go2Error
from go2_deploy.evaluation.policy_check import check, first_walk, heat, passes
from go2_deploy.evaluation.policy_check.finding import Finding
from go2_deploy.evaluation.policy_check.ordeal import Ordeal
from go2_deploy.evaluation.trials.rig import lockstep_rig
from go2_deploy.evaluation.trials.run import Run
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.sim.plant import motors_of


def findings(ended):
    return {each["check"]: each for each in ended.json["findings"]}


@pytest.mark.long
@pytest.mark.parametrize("name", ["student", "blind", "direct", "limp", "mpc"])
def test_our_own_bundles_pass(go2, name):
    ended = go2("policy", "check", name, "--json")
    assert ended.status == 0
    warned = {check for check, each in findings(ended).items() if each["warning"]}
    assert not warned & ({"fleet", "delay", "heat", "stairs"} if name in ("student", "blind") else {"fleet", "delay"})


@pytest.mark.long
def test_the_tutorials_first_walk_passes(go2, tmp_path):
    (tmp_path / "first.yaml").write_text("controller: {torque_share: 0.6, max_speed: 0.2, require_remote: true}")
    assert go2("policy", "check", "student", "--config=first.yaml").status == 0


def test_a_policy_that_shakes_on_a_late_twin_is_refused_with_the_finding(tmp_path, monkeypatch):
    monkeypatch.setattr(first_walk, "ROBOTS", 2)
    bundle = load_bundle(str(changed_blind(tmp_path / "mine", twitchy)))
    late = load_settings({"sim": {"command_delay_s": 0.024}})
    found = {each.check: each for each in first_walk.first_walk(bundle, late, lambda walks, _: walks)}
    assert found["fleet"].bars_the_robot and "shakes" in found["fleet"].detail
    assert found["delay"].bars_the_robot and "your robot's 24 ms" in found["delay"].detail


@pytest.mark.long
def test_the_delay_at_which_it_shakes_is_named(go2, tmp_path):
    ended = go2("policy", "check", changed_blind(tmp_path / "mine", twitchy), "--json")
    delay = findings(ended)["delay"]
    assert delay["warning"] or not delay["passed"]
    assert 4 <= int(delay["detail"].removeprefix("it shakes with ").split()[0]) <= 20


@pytest.mark.long
@pytest.mark.parametrize(("weakness", "warned", "named"), [(sprawled, "heat", "calf_joint"), (slow, "fleet", "trim")])
def test_a_hot_or_a_slow_policy_only_gets_a_warning(go2, tmp_path, weakness, warned, named):
    (tmp_path / "wary.yaml").write_text("controller: {warm_c: 70}")
    ended = go2("policy", "check", changed_blind(tmp_path / "mine", weakness), "--config=wary.yaml", "--json")
    assert ended.status == 0
    assert findings(ended)[warned]["warning"] and named in findings(ended)[warned]["detail"]


def test_the_foretold_heat_is_the_simulators():
    settings = load_settings()
    walk = Ordeal.on_the_level(lineup_for(load_bundle("blind"), settings), settings, False)
    with lockstep_rig(walk.floor, walk.lineup, settings, 0) as rig:
        rig.samples = []
        rig.bring_up()
        Run(rig).drive(_core.Twist(0.5), 10)
    settles_c = heat.hottest(rig.samples, motors_of(walk.floor, settings.sim)).settles_c
    reached_c = rig.tally().max_temperature_c
    assert heat.time_to_reach_s(reached_c, settles_c) == pytest.approx(rig.truth().sim_time_s, rel=0.02)
    assert np.isinf(heat.time_to_reach_s(settles_c + 1, settles_c))


@pytest.fixture
def checks(monkeypatch):
    """Each check takes the next of these lists as its findings, so one that was not expected is an error."""
    coming = []
    monkeypatch.setattr(check, "check", lambda *_: check.Verdict(coming.pop(0), 0, []))
    return coming


def test_a_pass_is_remembered_for_that_bundle_and_those_settings(go2, checks, tmp_path, capsys):
    folder = changed_blind(tmp_path / "mine")
    config = tmp_path / "c.yaml"
    config.write_text("hardware: {max_speed: 0.4}")
    checks.append([Finding("heat", True, "it is hot", warning=True)])
    assert go2("policy", "check", folder, "--config", config).status == 0
    config.write_text("hardware: {max_speed: 0.4, flight_limit_mb: 100}")
    require_pass(load_bundle(str(folder)), config, unchecked=False)
    assert "Warning: heat: it is hot" in capsys.readouterr().err

    def remembered(bundle, changes):
        return passes.recall(passes.path_of(load_bundle(str(bundle)), load_settings(config).changed(changes)))

    assert remembered(folder, {})
    assert not remembered(changed_blind(tmp_path / "other", slow), {})
    assert not remembered(folder, {"hardware": {"max_speed": 0.5}})
    assert not remembered(folder, {"sim": {"command_delay_s": 0.004}})
    assert not remembered(folder, {"controller": {"rescue_policy": str(tmp_path / "other")}})


def test_a_failure_takes_a_pass_back_and_only_the_flag_overrides_it(go2, checks, capsys):
    shakes = [Finding("fleet", False, "it shakes")]
    checks += [[Finding("fleet", True, "calm")], shakes, shakes]
    assert [go2("policy", "check", "blind").status for _ in range(2)] == [0, 1]
    with pytest.raises(Go2Error, match=r"(?s)fleet: it shakes.*--unchecked"):
        require_pass(load_bundle("blind"), None, unchecked=False)
    require_pass(load_bundle("blind"), None, unchecked=True)
    assert "runs unchecked" in capsys.readouterr().err


def test_a_damaged_note_is_no_pass():
    path = passes.path_of(load_bundle("blind"), load_settings())
    path.parent.mkdir(parents=True)
    for text in ("", "[]", "7", '[{"check": "fleet", "passed": false, "detail": ""}]'):
        path.write_text(text)
        assert passes.recall(path) is None


def test_the_real_gate_keeps_a_faulty_policy_off_the_robot(spawn, tmp_path):
    def out_of_range(description):
        description["joints"][0]["default_rad"] = 1.2  # beyond the hip's range

    robot = Rehearsal(spawn, tmp_path)
    policy = changed_blind(tmp_path / "mine", out_of_range)
    ended = robot.start("up", "--no-ros", "--confirmed", f"--policy={policy}", checked=True).end()
    ended.refused("failed its check", "ranges", "--unchecked", status=1)
    assert "releasing" not in ended.err


@pytest.mark.long
def test_the_real_gate_passes_blind_once(spawn, tmp_path):
    robot = Rehearsal(spawn, tmp_path)
    for said in ("Checking 'blind'", "has passed its check"):
        ended = robot.start("up", "--no-ros", f"--policy={resources.SHIPPED}blind", typed="no\n", checked=True).end()
        ended.refused(said, "Not confirmed", status=1)
