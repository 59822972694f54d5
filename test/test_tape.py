"""`go2 identify --tape`, on recorded walks whose true length stands in for the tape."""

import numpy as np
import pytest

from go2_deploy import Simulation, read_recording
from go2_deploy.base import reading
from go2_deploy.base.settings import load_settings


def walk(path, scale, *legs):
    """Each leg is a speed and a time. Returns the true distance."""
    with Simulation("flat", "blind", config={"controller": {"odometry_scale": scale}}, record=path) as simulation:
        for vx, duration_s in ((0, 0.2), *legs):
            for _ in range(round(duration_s / simulation.period_s)):
                simulation.step(vx)
    true_m = read_recording(path).samples("true_position")[1]
    return float(np.linalg.norm((true_m[-1] - true_m[0])[:2]))


@pytest.fixture(scope="module")
def short_odometry(tmp_path_factory):
    """A walk on which the odometry was scaled by 0.85, and its true length."""
    path = tmp_path_factory.mktemp("tape") / "walk.mcap"
    return path, walk(path, 0.85, (0.6, 5), (0, 1.5))


def test_the_tape_gives_a_scale_with_which_the_next_walk_is_measured_right(go2, short_odometry, tmp_path):
    path, true_m = short_odometry
    first = go2("identify", path, "--tape", true_m, "--json").json
    assert first["odometry_m"] < 0.9 * true_m and first["recorded_scale"] == 0.85
    scale = load_settings(tmp_path / "mine.yaml").on_hardware().controller.odometry_scale
    assert scale == first["odometry_scale"]

    true_m = walk(tmp_path / "again.mcap", scale, (0.6, 5), (0, 1.5))
    second = go2("identify", "again.mcap", "--tape", true_m, "--json").json
    assert second["odometry_m"] == pytest.approx(true_m, rel=0.03)


@pytest.mark.parametrize(
    "text",
    [
        "# mine\n",
        "sim: {payload_kg: 2}  # mine",
        "# mine\nhardware:\n",
        "\ufeff---\n{sim: {payload_kg: 2}}  # mine\n",
        "hardware:  # mine\n   max_speed: 0.6\n",
        "hardware: {max_speed: 0.6}  # mine\r\nsim:\r\n  payload_kg: 2\r\n",
        "hardware:\n    # mine\n    odometry_scale: 1.3\n    require_remote: yes\n",
    ],
)
def test_all_else_in_the_users_file_is_kept(go2, short_odometry, tmp_path, text):
    path, true_m = short_odometry
    twin = tmp_path / "mine.yaml"
    twin.write_text(text)
    before = load_settings(twin)
    scale = go2("identify", path, "--tape", true_m, "--json").json["odometry_scale"]
    assert load_settings(twin) == before.changed({"hardware": {"odometry_scale": scale}})
    assert "# mine" in twin.read_text() and "checksum" not in twin.read_text()
    assert "odometry_scale" in reading.read_yaml(twin)["hardware"]


def test_a_walk_or_a_length_that_cannot_give_the_scale_is_refused(go2, short_odometry, tmp_path):
    path, true_m = short_odometry
    go2("identify", path, "--tape", 100 * true_m).refused("in metres", "odometry_scale")
    go2("identify", path, "--tape", "nan").refused("at least 2 m")
    go2("identify", path, "--tape", true_m, "--kp", 20).refused("--kp", "with --tape")
    go2("identify", tmp_path, "--tape", true_m).refused("a rosbag has no odometry")
    for name, legs, cause in (
        ("still", [], "never driven"),
        ("cut", [(0.6, 1)], "mid-walk"),
        ("back", [(0.5, 2), (-0.5, 2), (0, 1.5)], "not straight"),
    ):
        walk(tmp_path / f"{name}.mcap", 1, *legs)
        go2("identify", f"{name}.mcap", "--tape", 3).refused(cause)
    assert not (tmp_path / "mine.yaml").exists()

    (tmp_path / "other.yaml").write_text("name: no settings\n")
    go2("identify", path, "--tape", true_m, "--out", "other.yaml").refused("other.yaml", "name")
    assert (tmp_path / "other.yaml").read_text() == "name: no settings\n"
