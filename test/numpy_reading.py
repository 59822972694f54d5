"""An independent reading of a policy's conventions, in NumPy, held against the core tick by tick."""

from dataclasses import dataclass, field

import numpy as np
import onnxruntime
from support import xyz

from go2_deploy import _core
from go2_deploy.base.settings import load_settings
from go2_deploy.evaluation.trials.rig import LockstepRig
from go2_deploy.policy.lineup import Lineup
from go2_deploy.sim.plant import make_plant
from go2_deploy.sim.scene import load_scene

URDF, ISAAC = [3, 4, 5, 0, 1, 2, 9, 10, 11, 6, 7, 8], [3, 0, 9, 6, 4, 1, 10, 7, 5, 2, 11, 8]


def rotation(q):
    w, v = q.w, np.array(xyz(q))
    skew = np.cross(np.eye(3), v)
    return np.eye(3) + 2 * (w * skew + skew @ skew) / (w * w + v @ v)


@dataclass
class Facts:
    motors: list
    default: list
    action_scale: object
    kp: object
    kd: object
    observe: object
    """From the list of all frames so far to the model's inputs, by name."""
    torque_nm: object = field(default_factory=lambda: np.inf)
    period_s: float = 0.02
    memory: dict = field(default_factory=dict)
    action_clip: float = np.inf
    filter_share: float = 1.0


def ground_heights(grid, pose, points):
    """Under points in the heading's frame; NaN where the map has no measurement."""
    yaw = np.arctan2(*rotation(pose.orientation)[1::-1, 0])
    world = points @ [[np.cos(yaw), np.sin(yaw)], [-np.sin(yaw), np.cos(yaw)]] + xyz(pose.position)[:2]
    cells = [grid.at(x, y) for x, y in world]
    return np.array([grid.origin.z + cell.mean_mm / 1e3 if cell.measured() else np.nan for cell in cells])


def hold_against_core(bundle, facts, ticks=60, scene="flat"):
    """Walks the bundle in lockstep, and asserts that each observation and target is NumPy's, within 1e-6."""
    settings = load_settings().changed(
        {"controller": {"max_tilt_deg": 90, "joint_limit_time_s": 9, "torque_time_s": 9}, "sim": {"motors": "ideal"}}
    )
    rig = LockstepRig(make_plant(load_scene(scene), settings.sim, 0), Lineup(bundle), settings, 0)
    lockstep, session = rig.lockstep, onnxruntime.InferenceSession(bundle.model.content)
    rig.wait(0.25)
    lockstep.request(_core.Request.stand)
    rig.wait(3)
    lockstep.request(_core.Request.walk)
    frames, action, steps = [], np.zeros(12), round(facts.period_s / _core.STEP_S)
    memory = {each.name: np.zeros(each.shape, np.float32) for each in session.get_inputs() if each.name in facts.memory}
    target = facts.default
    for tick in range(ticks):
        status = rig.status()
        state, twist = status.state, status.command.twist
        assert status.mode == _core.Mode.walking
        frames.append(
            {
                "v": np.array(xyz(status.odometry.velocity)),
                "w": np.array(xyz(state.gyro)),
                "g": -rotation(state.orientation)[2],
                "c": np.array([twist.vx, twist.vy, twist.wz]),
                "q": np.take(state.q, facts.motors) - facts.default,
                "dq": np.take(state.dq, facts.motors),
                "a": action,
                "t": tick * facts.period_s,
                "pose": _core.Pose(_core.Vec3(*xyz(status.odometry.pose.position)), status.odometry.pose.orientation),
                "grid": lockstep.grid(),
            }
        )
        inputs, cores = facts.observe(frames), np.array(lockstep.observation(), np.float32)
        expected = np.concatenate([*inputs.values(), *(each.ravel() for each in memory.values())])
        known = ~np.isnan(expected)
        assert known.mean() > 0.7, known.mean()
        np.testing.assert_allclose(cores[known], expected[known], rtol=1e-6, atol=1e-6)

        # The model gets the core's own floats, so that its gain on their last bit is not counted.
        pieces = np.split(cores, np.cumsum([len(each) for each in inputs.values()]))
        names = [each.name for each in session.get_outputs()]
        outputs = dict(
            zip(
                names,
                session.run(None, {name: piece[None] for name, piece in zip(inputs, pieces, strict=False)} | memory),
                strict=True,
            )
        )
        memory = {name: outputs[output] for name, output in facts.memory.items()}
        action = np.clip(outputs[names[0]][0].astype(float), -facts.action_clip, facts.action_clip)
        lockstep.command(_core.VelocityCommand(_core.Twist(0.5, 0.1, -0.3)))
        lockstep.advance((steps - 1) * _core.STEP_S)

        state, motors = rig.status().state, lockstep.motors()
        q, dq = np.take(state.q, facts.motors), np.take(state.dq, facts.motors)
        limit_nm = np.minimum(facts.torque_nm, np.take([23.7, 23.7, 45.43] * 4, facts.motors))
        target = target + facts.filter_share * (facts.default + facts.action_scale * action - target)
        torque_nm = np.clip(facts.kp * (target - q) - facts.kd * dq, -limit_nm, limit_nm)
        np.testing.assert_allclose(
            np.take(motors.q, facts.motors), q + (torque_nm + facts.kd * dq) / facts.kp, atol=1e-6
        )
        np.testing.assert_allclose(
            np.take([motors.kp, motors.kd], facts.motors, axis=1),
            np.broadcast_arrays(facts.kp + 0 * q, facts.kd),
            rtol=1e-6,
        )
        lockstep.advance(_core.STEP_S)
