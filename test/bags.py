"""Writes rosbags of a Go2, as an owner's `ros2 bag record` would, with another library than the reader's decoder."""

import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
from rosbags.rosbag2 import StoragePlugin, Writer
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

_START = "uint8[2] head, uint8 level_flag, uint8 frame_reserve, uint32[2] sn, uint32[2] version, uint16 bandwidth, "
_FIELDS = {
    "IMUState": "float32[4] quaternion, float32[3] gyroscope, float32[3] accelerometer, float32[3] rpy, "
    "int8 temperature",
    "MotorState": "uint8 mode, float32 q, float32 dq, float32 ddq, float32 tau_est, float32 q_raw, float32 dq_raw, "
    "float32 ddq_raw, int8 temperature, uint32 lost, uint32[2] reserve",
    "BmsState": "uint8 version_high, uint8 version_low, uint8 status, uint8 soc, int32 current, uint16 cycle, "
    "int8[2] bq_ntc, int8[2] mcu_ntc, uint16[15] cell_vol",
    "LowState": _START + "IMUState imu_state, MotorState[20] motor_state, BmsState bms_state, int16[4] foot_force, "
    "int16[4] foot_force_est, uint32 tick, uint8[40] wireless_remote, uint8 bit_flag, float32 adc_reel, "
    "int8 temperature_ntc1, int8 temperature_ntc2, float32 power_v, float32 power_a, uint16[4] fan_frequency, "
    "uint32 reserve, uint32 crc",
    "MotorCmd": "uint8 mode, float32 q, float32 dq, float32 tau, float32 kp, float32 kd, uint32[3] reserve",
    "BmsCmd": "uint8 off, uint8[3] reserve",
    "LowCmd": _START + "MotorCmd[20] motor_cmd, BmsCmd bms_cmd, uint8[40] wireless_remote, uint8[12] led, "
    "uint8[2] fan, uint8 gpio, uint32 reserve, uint32 crc",
}
TYPES = get_typestore(Stores.ROS2_HUMBLE)
for _name, _fields in _FIELDS.items():
    TYPES.register(get_types_from_msg(_fields.replace(", ", "\n"), f"unitree_go/msg/{_name}"))


def _blank(name):
    values = {}
    for field in _FIELDS[name].split(", "):
        kind, key = field.split()
        kind, _, count = kind.rstrip("]").partition("[")
        if kind in _FIELDS:
            values[key] = [_blank(kind)] * int(count) if count else _blank(kind)
        else:
            values[key] = np.zeros(int(count), kind) if count else 0
    return TYPES.types[f"unitree_go/msg/{name}"](**values)


_BLANK = {name: _blank(name) for name in _FIELDS}


def _message(name, **values):
    return replace(_BLANK[name], **values)


def _slots(name, **columns):
    used = [
        _message(name, mode=1, **dict(zip(columns, row, strict=True))) for row in zip(*columns.values(), strict=True)
    ]
    return used + [_BLANK[name]] * 8


def low_state(q, dq, torque, orientation, gyro, accelerometer, tick_ms, temperature_c=40, **more):
    imu = {"quaternion": orientation, "gyroscope": gyro, "accelerometer": accelerometer}
    return _message(
        "LowState",
        imu_state=_message("IMUState", **{key: np.array(value, np.float32) for key, value in imu.items()}),
        motor_state=_slots("MotorState", q=q, dq=dq, tau_est=torque, temperature=[temperature_c] * 12),
        bms_state=_message("BmsState", soc=80),
        power_v=30.0,
        tick=int(tick_ms) % 2**32,
        **more,
    )


def low_command(q, kp, kd, **more):
    return _message("LowCmd", motor_cmd=_slots("MotorCmd", q=q, kp=kp, kd=kd), **more)


def write_bag(folder, messages, storage="mcap", definitions=True):
    """Each message comes with its topic and its time in seconds."""
    with Writer(folder, version=8, storage_plugin=StoragePlugin[storage.upper()]) as writer:
        connections = {}
        for topic, time_s, message in messages:
            kind = message.__msgtype__
            if topic not in connections:
                connections[topic] = writer.add_connection(topic, kind, typestore=TYPES)
            writer.write(
                connections[topic], 1_780_000_000 * 10**9 + round(time_s * 1e9), TYPES.serialize_cdr(message, kind)
            )
    if not definitions:
        _as_foxy_writes_it(next(folder.glob("*.db3")))
    return folder


def _as_foxy_writes_it(database):
    with closing(sqlite3.connect(database)) as connection:
        connection.executescript(
            "DROP TABLE message_definitions; DROP TABLE schema; DROP TABLE metadata;"
            "ALTER TABLE topics DROP COLUMN type_description_hash;"
        )


def messages_of(run, rows=slice(None), commands=True, first_tick_ms=0, **more):
    """From `read_recording`'s signals."""
    sensed = ("joint_pos", "joint_vel", "joint_torque", "orientation", "gyro", "accelerometer")
    for row in np.arange(len(run["time_s"]))[rows]:
        time_s = run["time_s"][row]
        tick_ms = first_tick_ms + run["tick_ms"][row]
        yield "/lowstate", time_s, low_state(*(run[name][row] for name in sensed), tick_ms, **more)
        if commands:
            yield "/lowcmd", time_s + 3e-4, low_command(*(run[name][row] for name in ("joint_target", "kp", "kd")))
