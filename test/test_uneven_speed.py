"""A bundle's `uneven_speed`, on the emulated lidar's map."""

import shutil

import pytest
from support import ready_rig

from go2_deploy import _core
from go2_deploy.errors import InputError
from go2_deploy.policy.bundle import load_bundle


def limited(name, folder):
    path = shutil.copytree(load_bundle(name).folder, folder / name) / "deploy.yaml"
    path.write_text(path.read_text().replace("commands:\n", "commands:\n  uneven_speed: 0.5\n"))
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


def test_it_is_refused_without_a_map(tmp_path):
    with pytest.raises(InputError, match="observes the map"):
        load_bundle(str(limited("blind", tmp_path)))
