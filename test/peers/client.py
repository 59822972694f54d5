"""A stock unitree_sdk2py client: it stands the robot up, and prints what it saw. Argument: DOMAIN."""

import json
import sys
import time

import numpy as np
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl.default import unitree_go_msg_dds__LowCmd_
from unitree_sdk2py.idl.unitree_go.msg.dds_ import LowCmd_, LowState_
from unitree_sdk2py.utils.crc import CRC

ChannelFactoryInitialize(int(sys.argv[1]), "lo")
publisher, subscriber = ChannelPublisher("rt/lowcmd", LowCmd_), ChannelSubscriber("rt/lowstate", LowState_)
publisher.Init()
subscriber.Init()
command, crc = unitree_go_msg_dds__LowCmd_(), CRC()
command.head, command.level_flag = [0xFE, 0xEF], 0xFF


def read():
    while (state := subscriber.Read(1)) is None:
        time.sleep(0.01)
    return state


def rise(spoil_crc, duration_ms):
    first = state = read()
    lying = np.array([motor.q for motor in first.motor_state[:12]])
    while state.tick - first.tick < duration_ms:
        pose = lying + ([0, 0.67, -1.3] * 4 - lying) * min(2 * (state.tick - first.tick) / duration_ms, 1)
        for motor, q in zip(command.motor_cmd, pose, strict=False):
            motor.mode, motor.q, motor.kp, motor.kd = 1, float(q), 60.0, 5.0
        command.crc = crc.Crc(command) ^ spoil_crc
        publisher.Write(command)
        time.sleep(0.005)
        state = read()
    return {
        "calf": state.motor_state[2].q,
        "foot_force": state.foot_force,
        "crc_good": state.crc == crc.Crc(state) != 0,
    }


print(json.dumps({"with_wrong_crc": rise(1, 1000), "with_right_crc": rise(0, 3000)}))
