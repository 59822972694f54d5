"""What a checkpoint was trained with, wherever it does not say. These values never change, whatever the defaults do.

When the recipe or the contract gains a key, add one line here, with the value that training had without that key.
"""

import copy
from typing import Any

from go2_deploy.base import schemas

STAGE = {
    "robots": 512,
    "steps": 24,
    "epochs": 4,
    "minibatches": 6,
    "learning_rate": 1e-3,
    "target_kl": 0.02,
    "discount": 0.985,
    "trace_decay": 0.95,
    "balance_tasks": False,
    "optimiser": "adam",
    "entropy": 0.004,
    "action_std": None,
    "recovery_noise": 1.0,
    "ease_in": 0,
    "imitation": 0.0,
    "mirror": False,
    "teacher": None,
    "standing_teacher": None,
    "push_teacher": None,
    "start_from": None,
    "later": None,
    "cpu_minutes": None,
    "from_bundle": None,
    "teacher_bundle": None,
    "keep_pace": False,
}
TASK = {
    "name": "",
    "share": 1.0,
    "min_level": 0.0,
    "max_level": 1.0,
    "min_push_m_s": 0.0,
    "max_push_m_s": 0.5,
    "push_every_s": 5.0,
    "stop_share": 0.25,
    "stop_s": [1.0, 2.5],
    "max_speed": None,
    "damage": None,
}
RANDOMISE = {
    "friction": [0.35, 1.25],
    "spin_friction_share": 0.7,
    "spin_friction_scale": [0.3, 1.3],
    "elliptic_cone_share": 0.0,
    "payload_kg": [-1.0, 5.5],
    "centre_of_mass_shift_m": 0.025,
    "motor_strength": [0.78, 1.12],
    "joint_friction_nm": [0.0, 0.35],
    "stiff_share": 0.0,
    "joints": {},
    "joint_scale": [0.5, 1.6],
    "extra_delay_shares": [0.65, 0.23, 0.12],
    "sensor_noise": 1.0,
    "no_map_share": 0.08,
    "map_drift_per_m": 0.03,
    "map_offset_m": 0.0,
    "payload_at_m": None,
    "leg_strength": [[1.0, 1.0]],
    "joint_ranges": {},
    "delay_s": None,
    "delay_jitter_s": [0.0, 0.0],
    "encoder_zero_rad": [[0.0, 0.0]],
    "backlash_rad": [0.0, 0.0],
    "flex_rad_per_nm": [0.0, 0.0],
    "imu_tilt_deg": [[0.0, 0.0]],
    "lidar_tilt_deg": [[0.0, 0.0]],
    "lidar_shift_m": [[0.0, 0.0]],
}
REWARDS = {
    "alive": 0.8,
    "velocity": 1.5,
    "mean_velocity": 1.0,
    "progress": 0.6,
    "yaw_rate": 0.7,
    "mean_yaw_rate": 0.6,
    "gait": 0.5,
    "clearance_shortfall": -5.0,
    "clearance_excess": -5.0,
    "drag": 0.0,
    "stance": -4.0,
    "joint_speed": -2e-4,
    "body_contact": -0.9,
    "body_near": 0.0,
    "foot_near": 0.0,
    "shin_lean": 0.0,
    "steep": 0.0,
    "kick": -1.2,
    "vertical_speed": -0.5,
    "rocking": -0.03,
    "roll": -2.0,
    "pitch": -0.3,
    "height": -15.0,
    "crouch": 0.0,
    "torque": -2.5e-4,
    "action_change": -0.012,
    "action_jerk": -0.003,
    "hip_angle": -0.4,
    "slip": -0.08,
    "joint_limit": -4.0,
    "overspeed": -0.04,
    "impact": -0.002,
    "fidget": -0.01,
    "splay": 0.0,
    "recovery_tilt": -12.0,
    "recovery_speed": -0.7,
    "over_a_hole": 0.0,
    "haste": 0.0,
    "heat": 0.0,
    "creep": 0.0,
    "level_pitch": 0.0,
}
WORLD = {
    "motors": "ideal",
    "follow_failures": 0.0,
    "fleet": False,
    "twin": None,
    "episode_s": 9.0,
    "recovery_s": 0.0,
    "wake_speed": None,
    "randomise": RANDOMISE,
    "rewards": REWARDS,
}
POLICY = {
    "kp": 30.0,
    "kd": 0.8,
    "action_scale": 0.3,
    "vx": [-0.8, 1.2],
    "vy": [-0.6, 0.6],
    "wz": [-1.2, 1.2],
    "uneven_speed": None,
    "gait": {"pattern": "trot", "period_s": 0.4, "quickening_s_per_m": 0.0, "lift": 1.0},
    "layers": {"teacher": [256, 128], "blind": [256, 128, 128], "student": [256, 128], "critic": [256, 128]},
    "observations": [],
    "knows_damage": False,
}

_HEIGHT = {"scale": 5.0, "offset": 1.5, "clip": [-3.0, 3.0]}
CONTRACT = {
    "period_s": 0.02,
    "action_delay_s": 0.01,
    "still_below": 0.03,
    "history": 5,
    "action_clip": 8.0,
    "torque_limit_nm": [23.7, 23.7, 35.0] * 4,
    "default_pose_rad": [-0.05, 0.8, -1.5, 0.05, 0.8, -1.5, -0.05, 0.9, -1.5, 0.05, 0.9, -1.5],
    "swing_height_m": [0.06, 0.15],
    "lift_rad_per_m": [0.0, 3.5, -7.0],
    "proprio_terms": [
        ["base_ang_vel", 3, 0.5],
        ["projected_gravity", 3, 2.0],
        ["velocity_command", 3, 2.0],
        ["joint_pos", 12, 2.0],
        ["joint_vel", 12, 0.1],
        ["last_action", 12, 0.5],
        ["gait_phase", 2, 1.0],
        ["swing_height", 1, 10.0],
    ],
    "map": {
        "cells_x": 32,
        "cells_y": 20,
        "cell_m": 0.05,
        "centre_m": [0.2, 0.0],
        "channels": [
            {"layer": "mean"} | _HEIGHT,
            {"layer": "top"} | _HEIGHT,
            {"layer": "unknown"},
            {"layer": "upper_bound"} | _HEIGHT,
            {"layer": "age", "scale": 0.4, "clip": [0.0, 1.0]},
        ],
    },
}
NETWORKS = {
    "teacher": "Linear 256x116, ELU, Linear 128x256, ELU, Linear 12x128",
    "blind": "Linear 256x240, ELU, Linear 128x256, ELU, Linear 128x128, ELU, Linear 12x128",
    "student": "Conv2d 16x5x3x3, ELU, Conv2d 16x16x3x3, ELU, Flatten, Linear 128x640, ELU, GRUCell 384x176, "
    "Linear 256x304, ELU, Linear 128x256, ELU, Linear 12x128, Linear 68x256",
    "critic": "Linear 256x126, ELU, Linear 128x256, ELU, Linear 1x128",
}


def filled(stored: dict[str, Any]) -> dict[str, Any]:
    """A checkpoint's content, with every key."""
    known = {
        "settings": {"policy": POLICY, "plugins": {}, "bundles": {}, "stage": STAGE, "world": WORLD},
        "contract": CONTRACT,
        "architecture": {"actor": NETWORKS.get(stored["settings"]["stage"]["actor"]), "critic": NETWORKS["critic"]},
        "scenes": {},
        "origin": {},
        "score": None,
    }
    whole = schemas.merged(copy.deepcopy(known), stored)
    world = whole["settings"]["world"]
    world["tasks"] = [schemas.merged(copy.deepcopy(TASK), task) for task in world["tasks"]]
    return whole
