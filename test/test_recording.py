import random

import pytest
from support import ROOT

from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.recording.reader import opened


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


def test_other_files_are_refused_and_never_replaced(go2, recording):
    go2("replay", ROOT / "setup.py").refused("not a recording")
    go2("replay", "absent.mcap").refused("absent.mcap", "No such file")
    go2("trial", "--runs=1", "--record", recording[0]).refused("exists")
