"""A learned policy crouches and leans, though it never practised that."""

import numpy as np
import pytest

import go2_deploy
from go2_deploy import _core
from go2_deploy.errors import InputError

FLEET = {"sim": {"fleet": True}}


def carriage(robot, vx, steps=160):
    """The mean height, roll and pitch, once it has settled."""
    states = [robot.step(vx=vx) for _ in range(steps)]
    assert {(state.driver, state.guard) for state in states} == {("walk", None)}
    settled = states[-60:]
    ups = [_core.Quat(*state.true_orientation).unrotate(_core.Vec3(0, 0, 1)) for state in settled]
    angles = np.arcsin([(up.y, -up.x) for up in ups])
    assert np.mean([state.true_velocity[0] for state in settled]) == pytest.approx(vx, abs=0.06)
    return np.mean([state.true_position[2] for state in settled]), *angles.mean(axis=0)


@pytest.mark.parametrize(
    ("policy", "seed", "roll_rad", "pitch_rad"),
    [("student", 1001, -0.25, 0), ("student", 1002, 0, 0.25), ("student", 1005, 0, -0.25), ("blind", 1003, 0, 0.25)],
)
def test_it_holds_a_posture_standing_and_walking(policy, seed, roll_rad, pitch_rad):
    with go2_deploy.Simulation("flat", policy, seed, FLEET) as robot:
        usual_m = {vx: carriage(robot, vx)[0] for vx in (0, 0.5)}
        robot.reset()
        robot.set_posture(-0.1, roll_rad, pitch_rad)
        for vx in (0, 0.5):
            height_m, *tilt_rad = carriage(robot, vx)
            assert height_m - usual_m[vx] == pytest.approx(-0.1, abs=0.02)
            assert tilt_rad == pytest.approx([roll_rad, pitch_rad], abs=0.05)
        robot.set_posture()
        assert carriage(robot, 0.5)[0] == pytest.approx(usual_m[0.5], abs=0.01)


def test_it_takes_stairs_in_its_own_posture_and_crouches_again_after_them(tmp_path, go2):
    with go2_deploy.Simulation("stairs_up", "student", 1001, FLEET, record=tmp_path / "run.mcap") as robot:
        robot.set_posture(-0.1)
        states = []
        while robot.state.true_position[0] < robot.goal[0]:
            states.append(robot.step(vx=0.5, wz=-robot.state.true_yaw))
            assert len(states) < 600
        states += [robot.step() for _ in range(150)]
        robot.set_posture()
        risen_m = carriage(robot, 0)[0] - states[-1].true_position[2]
    assert {(state.driver, state.guard) for state in states} == {("walk", None)}
    knees_rad = np.array([state.joint_pos[2::3].mean() for state in states])
    on_the_flight = [1.8 < state.true_position[0] < 2.6 for state in states]
    assert knees_rad[on_the_flight].mean() > knees_rad[45:70].mean() + 0.25
    assert risen_m == pytest.approx(0.1, abs=0.02)
    assert go2("replay", tmp_path / "run.mcap").status == 0


def test_a_posture_beyond_the_bundles_ranges_is_refused():
    with go2_deploy.Simulation("flat", "blind") as robot, pytest.raises(InputError, match="height_m"):
        robot.set_posture(height_m=0.05)
