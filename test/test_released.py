"""What users stored with a released commit still opens whole and does its job.

The files in `released/` are never made again. `recording-3.mcap` and `mpc-bundle` were made by b1eb757, and the others
by 0dc8f3f, except that `blind-brisk.pt` is older still.
"""

import json
import shutil

import pytest
import torch
import yaml
from support import ROOT

from go2_deploy import _core, read_recording, run_trial
from go2_deploy.base.settings import load_settings
from go2_deploy.policy.bundle import load_bundle
from go2_deploy.policy.lineup import lineup_for
from go2_deploy.policy.trace import first_difference, read_trace
from go2_deploy.recording.reader import opened
from go2_deploy.sim.scene import load_scene
from go2_deploy.train.checkpoint import Checkpoint
from go2_deploy.viewer.recorded import read_recorded

RELEASED = ROOT / "test/released"


def stored(name):
    return json.loads((RELEASED / name).read_text())


def lost_keys(old, new, path=""):
    """The keys of `old` that `new` lacks, or has with another kind of value."""
    if isinstance(old, dict) and isinstance(new, dict):
        inner = (lost_keys(old[key], new[key], f"{path}.{key}") if key in new else [f"{path}.{key}"] for key in old)
        return [key for keys in inner for key in keys]
    if isinstance(old, list) and isinstance(new, list) and old and new:
        return lost_keys(old[0], new[0], f"{path}[0]")
    return [] if old is None or new is None or type(old) is type(new) else [path]


def test_settings_keep_every_value():
    now = load_settings(RELEASED / "settings.yaml").model_dump(mode="json")
    then = stored("trial.json")["settings"]
    then["controller"]["warm_c"] = 80  # the defaults that have changed since, and that the file does not state
    then["hardware"]["state_timeout_s"] = 0.1
    for section, values in then.items():
        assert ({key: now[section][key] for key in values} if isinstance(values, dict) else now[section]) == values


def test_a_scene_has_its_step_and_its_goal():
    scene = load_scene(str(RELEASED / "scene.yaml"))
    assert scene.ground_under([(0.4, 0, 1), (0.7, 0.7, 1)]) == pytest.approx([0, -0.02])
    assert scene.route_m() == [pytest.approx((0.5, 0))]


def test_a_bundle_keeps_its_hash_its_fallback_and_its_trace():
    bundle = load_bundle(str(RELEASED / "bundle"))
    assert bundle.sha256 == stored("results.json")["policies"][0]["sha256"]
    assert [each.name for each in lineup_for(bundle, load_settings()).members()] == ["bundle", "blind"]
    trace = read_trace(RELEASED / "trace.json")
    assert len(trace.steps) == 3 and first_difference(bundle, trace) is None


def test_a_suite_runs_against_its_stored_results(go2, monkeypatch, tmp_path):
    monkeypatch.chdir(RELEASED)
    command = "suite", "suite.yaml", "--baseline=results.json", f"--out={tmp_path / 'out'}", "--workers=1", "--force"
    assert "sim.motors (ideal, now measured)" in go2(*command).err
    (tmp_path / "ideal.yaml").write_text("sim: {motors: ideal}")
    ended = go2(*command, f"--config={tmp_path / 'ideal.yaml'}", "--json")
    assert (ended.status, ended.json["regressions"]) == (0, [])
    assert [run["degraded_share"] > 0.9 for run in ended.json["runs"]] == [False, True]
    assert lost_keys(stored("results.json"), ended.json) == []


def test_a_program_finds_what_it_read_from_run_trial_and_the_json(go2):
    scene, bundle, config = (RELEASED / name for name in ("scene.yaml", "bundle", "settings.yaml"))
    called = run_trial(str(scene), str(bundle), 0.4, [0], config, None, lambda _: None)
    flags = f"--scene={scene}", f"--policy={bundle}", "--vx=0.4", "--runs=1", f"--config={config}", "--json"
    printed = go2("trial", *flags).json
    assert lost_keys(stored("trial.json"), called) == lost_keys(stored("trial.json"), printed) == []
    assert called["runs"] == printed["runs"] and called["crossed"] == 1
    assert lost_keys({"runs": [{"renamed": 1, "seed": "0"}]}, printed) == [".runs[0].renamed", ".runs[0].seed"]


def test_a_checkpoint_exports_and_goes_on_training_by_its_recipe(go2, tmp_path):
    (tmp_path / "run").mkdir()
    shutil.copy(RELEASED / "checkpoint.pt", tmp_path / "run")
    raw, opened = torch.load(RELEASED / "checkpoint.pt"), Checkpoint.load(RELEASED / "checkpoint.pt")
    assert all(torch.equal(opened.actor[name], weights) for name, weights in raw["actor"].items())
    assert lost_keys(raw["settings"], opened.settings) == []
    assert go2("train", RELEASED / "recipe.yaml", "--out=run", "--threads=1").status == 0
    assert not load_bundle("run/bundles/mine").spec.needs_map()

    longer = yaml.safe_load((RELEASED / "recipe.yaml").read_text())
    longer["stages"][0]["transitions"] = 256
    (tmp_path / "longer.yaml").write_text(yaml.safe_dump(longer))
    assert go2("train", "longer.yaml", "--out=run", "--threads=1").status == 0
    resumed = Checkpoint.load(tmp_path / "run/checkpoint.pt")
    assert (resumed.transitions, resumed.launches[-1]["from_transitions"]) == (256, 128)


@pytest.mark.parametrize(
    ("name", "duration_s", "end_m", "modes"),
    [
        ("recording.mcap", 4.25, [0.578, -0.068, 0.305], ["passive", "standing_up", "walking"]),
        ("flight.mcap", 1.1, [0.994, -0.016, 0.159], ["walking", "emergency"]),
    ],
)
def test_a_recording_shows_what_the_released_controller_believed(name, duration_s, end_m, modes):
    frames = read_recorded(RELEASED / name).frames
    assert frames[-1].time_s - frames[0].time_s == pytest.approx(duration_s, abs=0.11)
    assert frames[-1].position == pytest.approx(end_m, abs=0.02)
    seen = [frame.status.mode.name for frame in frames if frame.status.mode.name != "standing"]
    assert list(dict.fromkeys(seen)) == modes
    assert len(frames[-1].ground()) > 2000


@pytest.mark.parametrize(("name", "steps"), [("recording.mcap", 2127), ("flight.mcap", 552)])
def test_a_recording_has_all_its_steps_and_replay_says_that_the_controller_differs(go2, name, steps):
    with opened(RELEASED / name) as recording:
        assert sum(1 for batch in recording.batches() for _ in recording.decoder.decode(batch.steps)) == steps
    assert read_recording(RELEASED / name)["kp"].max() >= 30
    replayed = go2("replay", RELEASED / name, "--json")
    assert replayed.status == bool(replayed.json["first_difference"]) and not replayed.json["same_controller"]


def test_stored_enums_keep_their_values():
    with opened(RELEASED / "flight.mcap") as recording:
        for enum, names in recording.header["layout"]["enums"].items():
            assert [getattr(_core, enum)[name].value for name in names] == list(range(len(names)))


def test_a_recording_of_format_3_keeps_its_signals_and_its_lineup(go2):
    signals = read_recording(RELEASED / "recording-3.mcap")
    assert len(signals["time_s"]) == 1636 and signals["mode"][-1] == "walking" and signals["action"][-1].any()
    assert read_recorded(RELEASED / "recording-3.mcap").frames[-1].status.mode == _core.Mode.walking
    replayed = go2("replay", RELEASED / "recording-3.mcap", "--json").json
    # Today's estimator gives the policy another velocity, so the steps match until it is told to walk.
    assert replayed["matching_steps"] > 1500 and not replayed["same_controller"]
    assert go2("replay", RELEASED / "recording-3.mcap", "--tolerance=0.02").status == 0


def test_an_mpc_bundle_keeps_its_hash_and_crosses_a_kerb():
    bundle = str(RELEASED / "mpc-bundle")
    assert load_bundle(bundle).sha256 == "1c31aca165529c58867f8c6ac1dc59b7633fb31c79535f8d75bfa2e806bece6f"
    assert run_trial("kerb", bundle, 0.5, [0], None, None, lambda _: None)["crossed"] == 1


def test_a_run_whose_recipe_is_gone_is_exported_and_trained_further(go2, tmp_path):
    (tmp_path / "old").mkdir()
    shutil.copy(RELEASED / "blind-brisk.pt", tmp_path / "old")
    assert go2("train", "old", "--export").status == 0
    assert load_bundle("old/bundles/stage.blind-brisk").description.inputs[0].name == "history"

    stage = {"name": "more", "method": "ppo", "actor": "blind", "start_from": "old/blind-brisk.pt", "export": "more"}
    stage |= {"transitions": 16, "robots": 2, "steps": 8, "minibatches": 1, "learning_rate": 1e-6}
    recipe = {"world": {"tasks": {"level": {"terrain": "flat", "drive": "free"}}}, "stages": [stage]}
    (tmp_path / "more.yaml").write_text(yaml.safe_dump(recipe))
    assert go2("train", "more.yaml", "--threads=1").status == 0
    before, after = (Checkpoint.load(tmp_path / path).actor for path in ("old/blind-brisk.pt", "runs/more/more.pt"))
    assert 0 < max((before[name] - after[name]).abs().max() for name in before) < 1e-4
    history = json.loads((tmp_path / "runs/more/bundles/more/training.json").read_text())["stages"]
    assert [each["stage"]["name"] for each in history] == ["blind-brisk", "more"]

    stage["actor"] = "student"
    (tmp_path / "more.yaml").write_text(yaml.safe_dump(recipe))
    go2("train", "more.yaml", "--out=other").refused("blind-brisk.pt", "another actor")
