"""The names in a recording, and the upgrades of its header.

The header is the MCAP metadata `go2_deploy`: JSON with the format, the settings, the versions and the layout of a
packed step. The attachments are each policy's files, such as `0/policy.onnx`, and the scene's shapes.
"""

from typing import Any

from go2_deploy.base import schemas
from go2_deploy.base.formats import Document, Format
from go2_deploy.base.settings import Settings
from go2_deploy.policy.bundle import Bundle

HEADER_NAME = "go2_deploy"
SCENERY_NAME = "scenery.npz"
STEPS_TOPIC = "/go2/steps"
STATUS_TOPIC = "/go2/status"
POSE_TOPIC = "/tf"
OBSERVATION_TOPIC = "/go2/observation"
ACTION_TOPIC = "/go2/action"
TRUTH_TOPIC = "/ground_truth/odom"
CLOUD_TOPIC = "/lidar/points"
BODIES_TOPIC = "/ground_truth/bodies"


def job_label(what: str, place: int) -> str:
    """Of an observation or an action of the policy at this place."""
    return f"{what}/{place}" if place else what


def _doubles(names: str, *count: int) -> list[list[Any]]:
    return [[name, "<f8", *count] for name in names.split()]


_HEALTH_1 = [
    ["temperature_c", "<i1", 12],
    *_doubles("battery_v battery_a"),
    ["battery_percent", "<u1"],
    ["motor_errors", "<u4", 12],
    ["lost_frames", "<u4", 12],
    ["motor_timeout", "?"],
    ["command_timeout", "?"],
]
_LAYOUT_1 = {
    "types": {
        "state": [
            *_doubles("q dq torque", 12),
            ["orientation", _doubles("w x y z")],
            ["gyro", _doubles("x y z")],
            ["accelerometer", _doubles("x y z")],
            *_doubles("foot_force", 4),
            ["tick_ms", "<u4"],
            ["checksum", "<u1"],
            ["health", _HEALTH_1],
            ["remote", [["connected", "?"], ["keys", "<u2"], *_doubles("left_x left_y right_x")]],
        ],
        "grid": [
            ["origin", _doubles("x y z")],
            ["age_s", "<f8"],
            ["cells", [["mean_mm", "<i2"], ["top_mm", "<i2"], ["bound_mm", "<i2"], ["age_ms", "<u2"]], 4096],
        ],
        "velocity": [["twist", _doubles("vx vy wz")], *_doubles("lifetime_s swing_height_m"), ["source", "<u1"]],
        "motors": _doubles("q dq torque kp kd", 12),
    },
    "enums": {
        "Checksum": ["absent", "good", "bad"],
        "Source": ["navigation", "teleop", "remote"],
        "Request": ["stand", "walk", "lie_down", "halt", "resume", "emergency_stop", "reset", "check_joints"],
        "Ownership": ["owned", "waiting", "shadow", "unguarded", "second_writer", "guardian"],
        "Mode": ["passive", "standing_up", "standing", "walking", "lying_down", "emergency", "checking_joints"],
        "Trip": [
            "none", "operator_stop", "stale_state", "invalid_state", "tilt", "joint_limit", "torque", "invalid_action",
            "late_inference", "motor_error", "motor_lost", "second_writer", "guardian",
        ],
    },
}  # fmt: skip


def _from_1(header: Document) -> Document:
    """Format 1 left its steps' layout unsaid, had ideal motors, and has snapshots that no later core can read."""
    settings = schemas.merged(header["settings"], {"sim": {"motors": "ideal"}})
    return header | {"settings": settings, "layout": _LAYOUT_1, "snapshot_layout": None}


def _from_2(header: Document) -> Document:
    """Format 3 only adds to what a recording may hold: postures, an MPC and the G1."""
    return header


def _from_3(header: Document) -> Document:
    """Format 3 left its policies' seats to be told from their order, and its core never gave up pushing."""
    rules = {"ledge_stop": False} | header["settings"]["controller"] | {"blocked_time_s": None, "rescue_policy": "none"}
    return header | {"seats": None, "alternatives": [], "settings": header["settings"] | {"controller": rules}}


def implied_seats(members: list[Bundle], settings: Settings) -> dict[str, int]:
    """Of a recording from before format 4."""
    seats = {"fallback": 0} if members[0].is_its_own_fallback else {}
    if settings.controller.fallback == "none" or not members[0].spec.needs_map():
        seats = {}
    for place, member in enumerate(members):
        if member.spec.knows_damage():
            seats["limp"] = place
        elif place > 0:
            seats["fallback"] = place
    return seats


RECORDING = Format("recording", [_from_1, _from_2, _from_3])
