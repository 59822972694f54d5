"""`go2 compare`, with flaws planted in the "real" robot."""

import bags
import pytest
import yaml
from support import drive_for

from go2_deploy import Simulation, read_recording

PLANTED = {
    "state_delay_s": 0.01,
    "encoder_zeros_rad": {"RR_thigh_joint": -0.06},
    "payload": {"mass_kg": 3, "position_m": [0.1, 0, 0.1]},
}


def record(path, sim, seed=7, policy="blind", scene="flat", duration_s=5):
    with Simulation(scene, policy, seed, {"sim": sim}, record=path) as simulation:
        drive_for(simulation, duration_s, 0.5)
    return path


@pytest.fixture(scope="module")
def real(tmp_path_factory):
    return record(tmp_path_factory.mktemp("real") / "<b>real.mcap", PLANTED)


def amounts(summary):
    return {cause["name"]: cause["amount"] for cause in summary["causes"]}


def require_the_planted(summary):
    assert amounts(summary) == {
        "delay": pytest.approx(0.01, abs=0.002),
        "RR_thigh_joint": pytest.approx(-0.06, abs=0.02),
        "payload": pytest.approx(3, abs=0.4),
        "payload_x": pytest.approx(0.3, abs=0.12),
    }


def test_it_names_a_delay_an_encoders_zero_and_a_payload(go2, real, tmp_path):
    summary = go2("compare", real, "--json").json
    require_the_planted(summary)
    assert summary["explained_share"] > 0.9
    sizes = [each["times_its_noise"] for each in summary["differences"]]
    assert sizes == sorted(sizes, reverse=True)
    assert {each["setting"] for each in summary["differences"]} >= {"sim.payload", "sim.command_delay_s"}
    assert summary["suggested"]["sim"]["payload"]["position_m"][0] == pytest.approx(0.1, abs=0.04)
    page = (tmp_path / "comparison.html").read_text()
    assert "<b>real" not in page and "<script" not in page and "sim.encoder_zeros_rad" in page
    assert all(f"<h2>{group}</h2>" in page for group in ("Joints", "Torques", "Trunk", "Speed", "Delay"))


def test_against_its_true_twin_it_names_nothing(go2, real, tmp_path):
    (tmp_path / "mine.yaml").write_text(yaml.safe_dump({"sim": PLANTED}))
    assert "no more than chance" in go2("compare", real, "--config=mine.yaml").out


@pytest.mark.long
def test_of_two_recordings_it_names_what_the_first_has_more(go2, real, tmp_path):
    require_the_planted(go2("compare", real, record(tmp_path / "other.mcap", {}, seed=3), "--json").json)


def test_of_a_rosbag_it_names_what_is_measured_directly(go2, real, tmp_path):
    bag = bags.write_bag(tmp_path / "bag", bags.messages_of(read_recording(real), slice(-2500, None)))
    summary = go2("compare", bag, record(tmp_path / "other.mcap", {}, seed=3), "--json").json
    assert amounts(summary) == {"delay": pytest.approx(0.01), "payload": pytest.approx(3, abs=0.4)}
    assert "a rosbag holds no policy" in summary["notes"][0]
    go2("compare", bag).refused("no policy", "second recording")


def test_what_cannot_be_compared_is_refused_and_no_file_is_lost(go2, real, tmp_path):
    go2("compare", record(tmp_path / "short.mcap", {}, duration_s=2)).refused("needs 3 s")
    go2("compare", record(tmp_path / "up.mcap", {}, policy="student", scene="stairs_up")).refused("--scene")
    go2("compare", record(tmp_path / "g1.mcap", {}, policy="g1-mpc", duration_s=0.1)).refused("only a Go2")
    go2("compare", real, "--out=a.txt").refused(".html")
    (tmp_path / "comparison.html").write_text("mine")
    go2("compare", real).refused("did not write it", "--force")
    (tmp_path / "weak.yaml").write_text("sim: {motor_strength: 0.1}")
    assert "twin" in go2("compare", real, "--config=weak.yaml", "--force").err
    assert (tmp_path / "comparison.html").read_text() == "mine"
