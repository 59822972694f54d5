"""The reference for the controller's CPU time: a plain loop on unitree_sdk2py and onnxruntime.

It runs by path in the stock SDK's own environment, so it imports nothing of ours. It reads LowState,
runs the model at 50 Hz and sends LowCmd at 500 Hz. It builds no map window or history and its gains
are zero, so a loop that really walked would cost more. Arguments: MODEL DOMAIN SECONDS.
"""

import json
import sys
import time
from typing import Any

import numpy as np
import onnxruntime
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelPublisher, ChannelSubscriber
from unitree_sdk2py.idl.default import unitree_go_msg_dds__LowCmd_
from unitree_sdk2py.idl.unitree_go.msg.dds_ import LowCmd_, LowState_
from unitree_sdk2py.utils.crc import CRC

STEP_S = 0.002
STEPS_PER_POLICY_TICK = 10


def main(model: str, domain: int, seconds: float) -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(model, options, providers=["CPUExecutionProvider"])
    inputs = {
        each.name: np.zeros([n if isinstance(n, int) else 1 for n in each.shape], np.float32)
        for each in session.get_inputs()
    }
    seen: dict[str, Any] = {"states": 0}
    ChannelFactoryInitialize(domain, "lo")
    publisher = ChannelPublisher("rt/lowcmd", LowCmd_)
    subscriber = ChannelSubscriber("rt/lowstate", LowState_)
    publisher.Init()
    subscriber.Init(lambda state: seen.update(state=state, states=seen["states"] + 1))
    command = unitree_go_msg_dds__LowCmd_()
    crc = CRC()
    for _ in range(1000):
        if not seen["states"]:
            time.sleep(0.01)

    steps = 0
    seen["states"] = 0
    started_s = time.monotonic()
    started_cpu_s = time.process_time()
    while (elapsed_s := time.monotonic() - started_s) < seconds:
        if steps % STEPS_PER_POLICY_TICK == 0:
            imu = seen["state"].imu_state
            motors = seen["state"].motor_state[:12]
            values = [*imu.gyroscope, *imu.quaternion, *(motor.q for motor in motors), *(motor.dq for motor in motors)]
            next(iter(inputs.values())).flat[: len(values)] = values
            for motor, action in zip(command.motor_cmd, session.run(None, inputs)[0].flat, strict=False):
                motor.mode = 1
                motor.q = float(action)
                motor.kd = 3.0
        command.crc = crc.Crc(command)
        publisher.Write(command)
        steps += 1
        time.sleep(max(started_s + steps * STEP_S - time.monotonic(), 0))
    cores = (time.process_time() - started_cpu_s) / elapsed_s
    print(json.dumps({"cores": cores, "command_hz": steps / elapsed_s, "state_hz": seen["states"] / elapsed_s}))


if __name__ == "__main__":
    main(sys.argv[1], int(sys.argv[2]), float(sys.argv[3]))
