"""Stock unitree_sdk2py clients against `go2 sim --like-hardware`. It prints what it saw. Argument: DOMAIN."""

import json
import sys
import time

from unitree_sdk2py.comm.motion_switcher.motion_switcher_client import MotionSwitcherClient
from unitree_sdk2py.core.channel import ChannelFactoryInitialize, ChannelSubscriber
from unitree_sdk2py.go2.sport.sport_client import SportClient
from unitree_sdk2py.idl.sensor_msgs.msg.dds_ import PointCloud2_
from unitree_sdk2py.idl.unitree_go.msg.dds_ import LowCmd_, LowState_, SportModeState_

ChannelFactoryInitialize(int(sys.argv[1]), "lo")
subscribers = [
    ChannelSubscriber(f"rt/{topic}", kind)
    for topic, kind in (
        ("lowstate", LowState_),
        ("lowcmd", LowCmd_),
        ("sportmodestate", SportModeState_),
        ("utlidar/cloud", PointCloud2_),
    )
]
switcher, sport = MotionSwitcherClient(), SportClient()
for each in (*subscribers, switcher, sport):
    each.Init()
for client in (switcher, sport):
    client.SetTimeout(5.0)


def read(index, condition=bool):
    while not ((message := subscribers[index].Read(0.5)) and condition(message)):
        time.sleep(0.01)
    return message


def answered(call):
    while (answer := call()) in (3102, 3104, (3102, None), (3104, None)):
        pass
    return answer


state, cloud, _, _ = read(0), read(3), read(1), read(2)
seen = {
    "mode": answered(switcher.CheckMode),
    "battery": state.bms_state.soc,
    "remote": list(state.wireless_remote[:2]),
    "fields": {field.name: field.offset for field in cloud.fields},
    "cloud_days_behind": (time.time() - cloud.header.stamp.sec) / 86400,
    "stand_up": answered(sport.StandUp),
}
read(0, lambda state: state.motor_state[2].q > -1.6)
seen |= {"release": answered(switcher.ReleaseMode)[0], "released": answered(switcher.CheckMode)}
read(0, lambda state: state.motor_state[2].q < -2.3)
seen["still_sent"] = [bool(subscribers[i].Read(0.1) and subscribers[i].Read(0.5)) for i in (1, 2)]
seen |= {"unknown": switcher.SelectMode("nonesuch")[0], "select": switcher.SelectMode("mcf")[0]}
# This does not wait for the switch, so the next question finds the switcher busy.
switcher._CallNoReply(1003, "{}")
seen["while_switching"] = switcher.CheckMode()[0]
print(json.dumps(seen))
