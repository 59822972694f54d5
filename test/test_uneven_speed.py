"""A bundle's `uneven_speed`, on the emulated lidar's map."""

import shutil

import pytest
import yaml
from support import ready_rig

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle


def limited(name, folder):
    path = shutil.copytree(load_bundle(name).folder, folder / name) / "deploy.yaml"
    description = yaml.safe_load(path.read_text())
    description["commands"]["uneven_speed"] = 0.5
    path.write_text(yaml.safe_dump(description))
    return path.parent


@pytest.mark.parametrize("obstacle", ["{type: stairs, rise_m: -0.15}", "{type: stairs}", "{type: trench}"])
def test_a_fast_command_is_followed_on_level_ground_and_slowed_before_the_feet_leave_it(tmp_path, obstacle):
    (tmp_path / "scene.yaml").write_text(f"segments: [{{type: flat, length_m: 3}}, {obstacle}]")
    rig, fastest = ready_rig(limited("student", tmp_path), tmp_path / "scene.yaml", lidar={"outage_s": [0, 0]}), 0
    for _ in range(200):
        rig.drive(_core.VelocityCommand(_core.Twist(1.2)))
        fastest = max(fastest, (command := rig.status().command).twist.vx)
        if rig.truth().base.position.x > 2.8:
            break
    assert (fastest, command.twist.vx, command.limit) == (1.2, pytest.approx(0.5), _core.Limit.uneven_ground)


def test_the_student_runs_at_a_flight_down_and_takes_it_at_a_walk(go2):
    runs = go2("suite", "speed", "--only=run up to stairs down", "--runs=2", "--workers=1", "--json").json["runs"]
    assert [run["passed"] for run in runs] == [True, True] and 1.3 < max(run["mean_speed"] for run in runs) < 1.8


def test_it_is_refused_without_a_map(tmp_path):
    with pytest.raises(InputError, match="observes the map"):
        load_bundle(str(limited("blind", tmp_path)))
