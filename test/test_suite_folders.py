"""What a suite does with what it is given: its conditions, its folder and its baseline."""

import json
from pathlib import Path

import pytest

from go2_deploy.errors import InputError
from go2_deploy.evaluation.suites import output_folder
from go2_deploy.evaluation.suites.plan import Request, load_plan

QUICK = """
policies: [blind]
seeds: 2
cases: [{for_each: {m: [0.40]}, scenes: [{name: $m m, segments: [{type: flat, length_m: $m}]}]}]
"""
RUN = ("suite", "s.yaml", "--out=out", "--workers=1")


@pytest.fixture(autouse=True)
def suite_file(monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    Path("s.yaml").write_text(QUICK)


def conditions(case, keys=""):
    Path("s.yaml").write_text(f"{keys}\ncases: [{case}]")
    return load_plan(Request("s.yaml")).conditions


def interrupted(go2, monkeypatch, *flags):
    """Ctrl-C comes after the first run."""
    add = output_folder.Store.add

    def add_and_interrupt(self, run):
        add(self, run)
        raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(output_folder.Store, "add", add_and_interrupt)
        return go2(*RUN, *flags)


def test_keys_beside_a_scenes_name_change_that_terrain():
    plain, narrow = conditions("{scenes: [stairs_up]}") + conditions("{scenes: [{name: stairs_up, width_m: 0.5}]}")
    assert [each.scene.ground_under([(1.6, 0.4, 1)])[0] for each in (plain, narrow)] == pytest.approx([0.15, 0])
    assert narrow.record()["scene"]["width_m"] == 0.5
    with pytest.raises(InputError, match="approach_deg can change terrain parameters, but not the MJCF"):
        conditions("{scenes: [{name: building, approach_deg: 10}]}")


def test_commands_with_one_short_name_are_told_apart():
    commands = "{type: track, wz: 1, for_s: 2}, {type: track, wz: 1, for_s: 3}, {type: hold}"
    stops = "{type: cross, stops: [{at_m: 1}]}, {type: cross, stops: [{at_m: 2}]}"
    names = [each.name for each in conditions(f"{{scenes: [flat], commands: [{commands}, {stops}]}}")]
    assert names[:3] == ["flat, wz +1 (for_s 2)", "flat, wz +1 (for_s 3)", "flat, hold"] and len(set(names)) == 5


def test_what_a_suite_cannot_do_is_named():
    with pytest.raises(InputError, match="rank_faults"):
        conditions("{scenes: [flat]}", "rank_faults: true")
    with pytest.warns(UserWarning, match="will not follow 0.3"):
        conditions("{scenes: [flat], commands: [{type: cross, swing_height_m: 0.3}]}")


def test_force_removes_only_what_a_suite_wrote(go2):
    assert go2(*RUN, "--record").status == 0
    for name in ("recordings/field test.mcap", "notes.txt"):
        Path("out", name).write_text("mine")
    assert go2(*RUN, "--force", "--runs=1").status == 0
    assert [path.name for path in Path("out/recordings").iterdir()] == ["field test.mcap"]
    Path("out/report.html").write_text("<h1>Mine</h1>")
    go2(*RUN, "--force").refused("report.html", "no suite wrote it")
    assert all(Path("out", name).exists() for name in ("notes.txt", "report.html", "results.json"))


def test_an_interrupted_command_says_how_to_resume_and_does_even_with_force(go2, monkeypatch):
    first = go2(*RUN, "--json").json
    flags = ("--force", "--baseline=out", "--json")
    interrupted(go2, monkeypatch, *flags).refused("1 of 2 runs", " ".join(("go2", *RUN, *flags)), status=130)
    ended = go2(*RUN, *flags)
    assert "resuming after 1" in ended.err and ended.json["runs"] == first["runs"]


def test_resuming_with_record_leaves_no_run_unrecorded(go2, monkeypatch):
    interrupted(go2, monkeypatch)
    assert go2(*RUN, "--record").status == 0
    assert len(list(Path("out/recordings").iterdir())) == 2


def test_a_baseline_under_other_settings_is_pointed_out(go2):
    stored = go2(*RUN, "--runs=1", "--json").out
    assert "0.40 m" in stored
    Path("old.json").write_text(stored.replace("0.40 m", "0.4 m"))  # as earlier releases spelled it
    against = (*RUN, "--runs=1", "--force", "--baseline=old.json")
    assert "Warning" not in go2(*against).err
    Path("c.yaml").write_text("sim: {payload_kg: 0.5}")
    Path("s.yaml").write_text(QUICK.replace("length_m: $m", "length_m: 0.5"))
    ended = go2(*against, "--config=c.yaml")
    assert "sim.payload_kg (None, now 0.5); the scene or robot of '0.40 m'" in ended.err
    assert json.loads(Path("out/results.json").read_text())["regressions"] is not None
