import json
import random

import numpy as np
import pytest
from mcap.reader import make_reader
from support import ROOT

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.recording.columns import read_columns
from go2_deploy.recording.reader import opened
from go2_deploy.viewer.sources import recorded_frames


@pytest.fixture(scope="module")
def recording(tmp_path_factory):
    path = tmp_path_factory.mktemp("recording") / "run.mcap"
    run = run_trial("kerb", vx=1.0, seeds=[0], record=lambda _: path)["runs"][0]
    return path, run


def test_replay_matches_and_finds_the_first_step_of_another_policy(go2, recording):
    path, run = recording
    same = go2("replay", path, "--json")
    assert (same.status, same.json["cut_short"], same.json["same_controller"]) == (0, False, True)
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


def is_whole(path):
    with opened(path) as recording:
        return recording.complete


def test_one_flipped_bit_anywhere_is_damage_and_a_cut_anywhere_is_not(go2, tmp_path, recording):
    content, path, rng = recording[0].read_bytes(), tmp_path / "spoilt.mcap", random.Random(0)
    steps_begin = content.index(b"zstd")
    # The header, the first chunk's framing and the index are small, so they get their own share.
    places = [
        range(8, 6000),
        range(steps_begin - 60, steps_begin + 20),
        range(len(content))[-400:],
        range(8, len(content)),
    ]
    for at in (rng.choice(place) for place in places for _ in range(20)):
        path.write_bytes(content[:at] + bytes([content[at] ^ 1 << rng.randrange(8)]) + content[at + 1 :])
        with pytest.raises(InputError, match="damaged"):
            is_whole(path)
    go2("replay", path).refused("spoilt.mcap", "damaged")
    for at in (*rng.sample(range(steps_begin, len(content)), 15), *range(len(content) - 40, len(content), 3)):
        path.write_bytes(content[:at])
        assert not is_whole(path)
    path.write_bytes(
        content[: steps_begin + 99] + bytes([content[steps_begin + 99] ^ 4]) + content[steps_begin + 100 : -9999]
    )
    go2("replay", path).refused("damaged")


def test_what_is_shown_and_read_is_what_the_controller_had(recording):
    columns, last = read_columns(recording[0]), recorded_frames(recording[0])[0][-1].status
    assert np.diff(columns["time_s"]) == pytest.approx(_core.STEP_S)
    assert list(dict.fromkeys(columns["mode"])) == ["passive", "standing_up", "standing", "walking"]
    assert (columns["kp"][0, 0], columns["kp"][-1, 0]) == (0, 30)
    assert np.linalg.norm(columns["orientation"], axis=1) == pytest.approx(1, abs=1e-3)
    assert last.state.q in columns["joint_pos"][-30:].tolist()
    assert (last.mode, last.map, last.has_state) == (_core.Mode.walking, _core.MapState.good, True)
    assert 0.3 < last.odometry.pose.position.z - last.odometry.ground_z < 0.45  # the legs' reach


def test_other_files_are_refused_and_never_replaced(go2, recording):
    go2("replay", ROOT / "setup.py").refused("not a recording")
    go2("replay", "absent.mcap").refused("absent.mcap", "No such file")
    go2("trial", "--runs=1", "--record", recording[0]).refused("exists")
