import random

import mujoco
import numpy as np
import pytest
import yaml
from mcap.reader import make_reader
from rosbags.highlevel import AnyReader
from scipy.spatial.transform import Rotation
from support import ROOT, drive_for, xyz

from go2_deploy import Simulation, read_recording
from go2_deploy.errors import InputError
from go2_deploy.evaluation.trials.trial import run_trial
from go2_deploy.recording.files import MAGIC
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


def test_a_checksum_of_zero_means_that_none_was_computed(tmp_path, recording):
    content = bytearray(recording[0].read_bytes())
    with recording[0].open("rb") as file:
        attachment = make_reader(file).get_summary().attachment_indexes[0]
    footer_end = len(content) - len(MAGIC)
    data_end = int.from_bytes(content[footer_end - 20 : footer_end - 12], "little")
    for end in (footer_end, data_end, attachment.offset + attachment.length):
        content[end - 4 : end] = bytes(4)
    (tmp_path / "unsummed.mcap").write_bytes(content)
    assert is_whole(tmp_path / "unsummed.mcap")


def test_ros2_bag_play_is_told_to_latch_what_is_said_once(recording):
    """In rmw's numbers, and with every key, since Humble reads no other form."""
    with recording[0].open("rb") as file:
        summary = make_reader(file).get_summary()
    keys = {"history", "depth", "reliability", "durability", "deadline", "lifespan", "liveliness"}
    for channel in summary.channels.values():
        [offered] = yaml.safe_load(channel.metadata["offered_qos_profiles"])
        assert set(offered) == keys | {"liveliness_lease_duration", "avoid_ros_namespace_conventions"}
        said_once = summary.statistics.channel_message_counts[channel.id] == 1
        assert (offered["reliability"], offered["durability"]) == (1, 1 if said_once else 2), channel.topic


def in_map(edges, frame):
    if frame == "map":
        return np.zeros(3), Rotation.identity()
    position, rotation = in_map(edges, edges[frame].header.frame_id)
    moved = edges[frame].transform
    turn = Rotation.from_quat([*xyz(moved.rotation), moved.rotation.w])
    return position + rotation.apply(xyz(moved.translation)), rotation * turn


@pytest.mark.parametrize("policy", ["blind", "g1-mpc"])
def test_the_transforms_put_every_link_where_it_truly_was_on_the_map(tmp_path, policy):
    """MuJoCo poses the recording's own URDF, for comparison."""
    path = tmp_path / "run.mcap"
    with Simulation("flat", policy, route={"start": {"x_m": 2, "y_m": 1, "yaw_deg": 40}}, record=path) as simulation:
        drive_for(simulation, 0.5, 0.4)
    with AnyReader([path]) as bag:
        last = {each.topic: (data, each.msgtype) for each, _, data in bag.messages()}
        last = {topic: bag.deserialize(*stored) for topic, stored in last.items()}
    edges = {each.child_frame_id: each for topic in ("/tf", "/tf_static") for each in last[topic].transforms}
    base, turn = in_map(edges, "base_link")
    assert base == pytest.approx(read_recording(path)["true_position"][-1], abs=0.005)
    assert in_map(edges, "base_footprint")[0] == pytest.approx([*base[:2], 0], abs=0.03)

    spec = mujoco.MjSpec.from_string(last["/robot_description"].data)
    spec.compiler.boundmass = spec.compiler.boundinertia = 1  # the URDF has no masses
    model = spec.compile()
    data = mujoco.MjData(model)
    for name, angle_rad in zip(last["/joint_states"].name, last["/joint_states"].position, strict=True):
        data.joint(name).qpos = angle_rad
    mujoco.mj_kinematics(model, data)
    for link in map(data.body, range(1, model.nbody)):
        position, rotation = in_map(edges, link.name)
        assert position == pytest.approx(base + turn.apply(link.xpos), abs=5e-4), link.name
        assert (turn.inv() * rotation).as_matrix().ravel() == pytest.approx(link.xmat, abs=1e-3), link.name
