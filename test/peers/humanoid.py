"""Either end of a G1's two topics, on stock unitree_sdk2py. It prints what it saw. Arguments: DOMAIN client|robot."""

import json
import sys
import time

from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl.default import unitree_hg_msg_dds__LowCmd_, unitree_hg_msg_dds__LowState_
from unitree_sdk2py.idl.unitree_hg.msg.dds_ import LowCmd_, LowState_
from unitree_sdk2py.utils.crc import CRC

WRIST = 19
ChannelFactoryInitialize(int(sys.argv[1]), "lo")
crc, heard = CRC(), []


def connect(out, into):
    publisher, subscriber = ChannelPublisher(*out), ChannelSubscriber(*into)
    publisher.Init()
    subscriber.Init(heard.append)
    return publisher, subscriber


def client():
    publisher, _subscriber = connect(("rt/lowcmd", LowCmd_), ("rt/lowstate", LowState_))
    while not heard:
        time.sleep(0.01)
    command, wrists = unitree_hg_msg_dds__LowCmd_(), {}
    for motor, state in zip(command.motor_cmd[:29], heard[-1].motor_state, strict=False):
        motor.mode, motor.q, motor.kp, motor.kd = 1, state.q, 200.0, 4.0
    command.motor_cmd[WRIST].q = 0.6
    for name, machine, spoil in (("wrong crc", 5, 1), ("wrong machine", 4, 0), ("right", 5, 0)):
        command.mode_machine, began_ms = machine, heard[-1].tick
        command.crc = crc.Crc(command) ^ spoil
        # On a busy machine the states that are heard may be old ones, so the sound command is sent until it shows.
        while heard[-1].tick - began_ms < (600 if name != "right" or heard[-1].motor_state[WRIST].q > 0.5 else 30_000):
            publisher.Write(command)
            time.sleep(0.005)
        wrists[name] = heard[-1].motor_state[WRIST].q
    last = heard[-1]
    return {"machine": last.mode_machine, "crc_good": last.crc == crc.Crc(last) != 0, "wrists": wrists}


def robot():
    publisher, _subscriber = connect(("rt/lowstate", LowState_), ("rt/lowcmd", LowCmd_))
    state = unitree_hg_msg_dds__LowState_()
    state.mode_machine, state.imu_state.quaternion, state.imu_state.accelerometer = 6, [1, 0, 0, 0], [0, 0, 9.81]
    for index, motor in enumerate(state.motor_state[:29]):
        motor.q = index / 100
    while len(heard) < 1000:
        state.tick += 4
        state.crc = crc.Crc(state)
        publisher.Write(state)
        time.sleep(0.004)
    last = heard[-1]
    enabled = sum(motor.mode for motor in last.motor_cmd)
    return {
        "crc_good": last.crc == crc.Crc(last),
        "machine": last.mode_machine,
        "mode_pr": last.mode_pr,
        "enabled": enabled,
    }


print(json.dumps({"client": client, "robot": robot}[sys.argv[2]]()), flush=True)
