"""Prints a LowState and a LowCmd as the stock SDK puts them on the wire, with a value of its own in every field."""

import dataclasses
import itertools

from unitree_sdk2py.idl.default import unitree_go_msg_dds__LowCmd_, unitree_go_msg_dds__LowState_
from unitree_sdk2py.utils.crc import CRC

counter = itertools.cycle(range(1, 120))


def filled(value):
    if dataclasses.is_dataclass(value):
        return type(value)(**{each.name: filled(getattr(value, each.name)) for each in dataclasses.fields(value)})
    return [filled(each) for each in value] if isinstance(value, list) else type(value)(next(counter))


for message in (filled(unitree_go_msg_dds__LowState_()), filled(unitree_go_msg_dds__LowCmd_())):
    message.crc = CRC().Crc(message)
    print(message.serialize().hex())
