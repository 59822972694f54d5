import json

import pytest
from mcap.reader import make_reader
from support import ROOT

from go2_deploy.trials.trial import run_trial


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "run.mcap"
    run = run_trial("kerb", vx=1.0, seeds=[0], record=lambda _: path)["runs"][0]
    return path, run


def test_replay_matches_and_finds_the_first_step_of_another_policy(go2, recording):
    path, run = recording
    same = go2("replay", path, "--json")
    assert (same.status, same.json["cut_short"]) == (0, False)
    assert same.json["matching_steps"] > run["duration_s"] * 500
    other = go2("replay", path, "--policy=blind", "--json")
    assert other.status == 1
    assert other.json["first_difference"]["what"].startswith("q of")
    assert other.json["first_difference"]["time_s"] == pytest.approx(2.46, abs=0.06)  # its first action


def test_any_mcap_reader_finds_the_topics(recording):
    with recording[0].open("rb") as file:
        messages = {
            channel.topic: (schema, message)
            for schema, channel, message in make_reader(file, validate_crcs=True).iter_messages()
        }
    assert set(messages) == {"/go2/steps", "/go2/status", "/go2/body", "/tf"}
    schema, message = messages["/tf"]
    assert schema.name == "foxglove.FrameTransform"
    assert json.loads(message.data)["translation"]["x"] == pytest.approx(recording[1]["distance_m"], abs=0.3)


def test_a_recording_cut_short_opens_up_to_its_last_whole_chunk(go2, tmp_path, recording):
    content = recording[0].read_bytes()
    (tmp_path / "cut.mcap").write_bytes(content[: -len(content) // 5])
    cut, whole = (go2("replay", path, "--json").json for path in ("cut.mcap", recording[0]))
    assert cut["cut_short"] and whole["matching_steps"] / 2 < cut["matching_steps"] < whole["matching_steps"]
    for size in (0, 5, 3000):
        (tmp_path / "cut.mcap").write_bytes(content[:size])
        go2("replay", "cut.mcap").refused("cut.mcap")


def test_other_files_are_refused_and_never_replaced(go2, recording):
    go2("replay", ROOT / "setup.py").refused("not a recording")
    go2("replay", "absent.mcap").refused("absent.mcap", "No such file")
    go2("trial", "--runs=1", "--record", recording[0]).refused("exists")
