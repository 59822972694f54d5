"""`tf2_msgs/TFMessage` on plain DDS, under ROS's wire names, since the rclpy wheels lack that package."""

import functools
import os
from dataclasses import dataclass

from cyclonedds.domain import Domain, DomainParticipant
from cyclonedds.idl import IdlStruct, types
from cyclonedds.pub import DataWriter
from cyclonedds.qos import Policy, Qos
from cyclonedds.sub import DataReader
from cyclonedds.topic import Topic

from go2_deploy.base.network import LOOPBACK_XML
from go2_deploy.runtime.ros_environment import stays_on_this_host

DEPTH = 100


@dataclass
class WireTransform(IdlStruct, typename="geometry_msgs::msg::dds_::TransformStamped_"):  # type: ignore[call-arg]
    """Flattened, which serialises to the same bytes as ROS's nested structs."""

    sec: types.int32
    nanosec: types.uint32
    frame_id: str
    child_frame_id: str
    translation: types.array[types.float64, 3]
    rotation_xyzw: types.array[types.float64, 4]


@dataclass
class WireMessage(IdlStruct, typename="tf2_msgs::msg::dds_::TFMessage_"):  # type: ignore[call-arg]
    transforms: types.sequence[WireTransform]


class _Encoded(WireMessage):
    def __init__(self, content: bytes) -> None:
        self._content = content

    def serialize(self, *_: object, **__: object) -> bytes:
        return self._content


class Publisher(DataWriter):
    """With the two calls of rclpy's publisher that we use."""

    def publish(self, message: bytes) -> None:
        self.write(_Encoded(message))

    def get_subscription_count(self) -> int:
        return self.get_publication_matched_status().current_count


class Participant:
    def __init__(self, domain_id: int) -> None:
        # A domain that is made by name does not read CYCLONEDDS_URI by itself.
        self._domain = Domain(domain_id, LOOPBACK_XML if stays_on_this_host() else os.environ.get("CYCLONEDDS_URI"))
        self._participant = DomainParticipant(domain_id)

    def _endpoint(self, topic: str, latched: bool) -> tuple[DomainParticipant, Topic, Qos]:
        qos = Qos(
            Policy.Reliability.Reliable(0),
            Policy.Durability.TransientLocal if latched else Policy.Durability.Volatile,
            Policy.History.KeepLast(DEPTH),
            Policy.DataRepresentation(use_cdrv0_representation=True),
        )
        return self._participant, Topic(self._participant, f"rt{topic}", WireMessage), qos

    def publisher(self, topic: str, latched: bool) -> Publisher:
        return Publisher(*self._endpoint(topic, latched))

    def reader(self, topic: str, latched: bool) -> DataReader:
        return DataReader(*self._endpoint(topic, latched))


participant = functools.cache(Participant)
"""A process can have one for each ROS domain."""
