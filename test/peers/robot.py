"""A robot on stock unitree_sdk2py, as plain as unitree_mujoco's Python simulator.

LowState goes out at 250 Hz with no tick and no CRC, and the robot starts lying down. On SIGTERM it prints
what it saw. Arguments: DOMAIN ROBOT_XML.
"""

import contextlib
import json
import os
import signal
import sys
import time

import mujoco
import numpy as np
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl.default import unitree_go_msg_dds__LowState_, unitree_go_msg_dds__SportModeState_
from unitree_sdk2py.idl.unitree_go.msg.dds_ import LowCmd_, LowState_, SportModeState_
from unitree_sdk2py.utils.crc import CRC

spec = mujoco.MjSpec.from_file(sys.argv[2])
spec.worldbody.add_geom(type=mujoco.mjtGeom.mjGEOM_PLANE, size=[0, 0, 1])
model = spec.compile()
data = mujoco.MjData(model)
data.qpos[2], data.qpos[7:] = 0.13, [0, 1.36, -2.65] * 4
sensors = data.sensordata

# With no tick to follow, the controller takes this robot to live in real time.
with contextlib.suppress(PermissionError):
    os.sched_setscheduler(0, os.SCHED_FIFO, os.sched_param(10))
ChannelFactoryInitialize(int(sys.argv[1]), "lo")
states, places = ChannelPublisher("rt/lowstate", LowState_), ChannelPublisher("rt/sportmodestate", SportModeState_)
commands = ChannelSubscriber("rt/lowcmd", LowCmd_)
for channel in (states, places, commands):
    channel.Init()
reader = commands._ChannelSubscriber__channel._Channel__reader._Reader__reader  # for a read that does not wait
state, place, crc = unitree_go_msg_dds__LowState_(), unitree_go_msg_dds__SportModeState_(), CRC()
stop, path, checks, motors, first_command_s, cycle = [], [], [], np.zeros((5, 12)), None, 0
signal.signal(signal.SIGTERM, lambda *_: stop.append(True))

due_s = time.monotonic()
while not stop:
    for command in reader.take():
        if isinstance(command, LowCmd_):
            motors = np.array([[m.q, m.dq, m.tau, m.kp, m.kd] for m in command.motor_cmd[:12]]).T
            first_command_s = first_command_s or data.time
            checks += (
                [command.crc == crc.Crc(command) and bytes(command.head) == b"\xfe\xef"] if cycle % 10 == 0 else []
            )
    q, dq, tau, kp, kd = motors
    for _ in range(2):
        data.ctrl = tau + kp * (q - sensors[:12]) + kd * (dq - sensors[12:24])
        mujoco.mj_step(model, data)
    for j, motor in enumerate(state.motor_state[:12]):
        motor.q, motor.dq, motor.tau_est = sensors[j:36:12].tolist()
    imu = state.imu_state
    imu.quaternion, imu.gyroscope, imu.accelerometer = (
        sensors[a:b].tolist() for a, b in ((36, 40), (40, 43), (43, 46))
    )
    states.Write(state)
    if (cycle := cycle + 1) % 3 == 0:
        place.position, place.velocity = sensors[46:49].tolist(), sensors[49:52].tolist()
        places.Write(place)
        path.append([data.time, time.monotonic(), data.qpos[0], data.qpos[2]])
    due_s = max(due_s + 0.004, time.monotonic() - 0.02)
    time.sleep(max(due_s - time.monotonic(), 0))
print(
    json.dumps(
        {
            "path": path,
            "checks": checks,
            "first_command_s": first_command_s,
            "last_kp": kp.tolist(),
            "last_kd": kd.tolist(),
        }
    )
)
