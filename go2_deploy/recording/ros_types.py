"""The fields of each message type in a recording, so that it can be read without ROS."""

from go2_deploy.robots.go2.joints import JOINTS, LEGS

STATUS_WORDS = ("mode", "trip", "map", "heat", "battery", "limit", "footing")
LATER_STATUS_WORDS = ("driver", "runaway", "ground")
"""From format 4, at the message's end."""
STATUS_FLAGS = ("halted", "holding_on_uneven_ground", "degraded", "remote_lost", "fallback_failed", "has_state")


def _all(kind: str, names: str | tuple[str, ...]) -> list[str]:
    return [f"{kind} {name}" for name in (names.split() if isinstance(names, str) else names)]


_HEADER = "std_msgs/Header header"
_COVARIANCE = "float64[36] covariance"
_FIELDS = {
    "builtin_interfaces/Time": ["int32 sec", "uint32 nanosec"],
    "std_msgs/Header": ["builtin_interfaces/Time stamp", "string frame_id"],
    "std_msgs/String": ["string data"],
    "std_msgs/MultiArrayDimension": ["string label", *_all("uint32", "size stride")],
    "std_msgs/MultiArrayLayout": ["std_msgs/MultiArrayDimension[] dim", "uint32 data_offset"],
    "std_msgs/Float32MultiArray": ["std_msgs/MultiArrayLayout layout", "float32[] data"],
    "geometry_msgs/Vector3": _all("float64", "x y z"),
    "geometry_msgs/Point": _all("float64", "x y z"),
    "geometry_msgs/Quaternion": _all("float64", "x y z w"),
    "geometry_msgs/Pose": ["geometry_msgs/Point position", "geometry_msgs/Quaternion orientation"],
    "geometry_msgs/PoseWithCovariance": ["geometry_msgs/Pose pose", _COVARIANCE],
    "geometry_msgs/Twist": _all("geometry_msgs/Vector3", "linear angular"),
    "geometry_msgs/TwistStamped": [_HEADER, "geometry_msgs/Twist twist"],
    "geometry_msgs/TwistWithCovariance": ["geometry_msgs/Twist twist", _COVARIANCE],
    "geometry_msgs/Transform": ["geometry_msgs/Vector3 translation", "geometry_msgs/Quaternion rotation"],
    "geometry_msgs/TransformStamped": [_HEADER, "string child_frame_id", "geometry_msgs/Transform transform"],
    "tf2_msgs/TFMessage": ["geometry_msgs/TransformStamped[] transforms"],
    "nav_msgs/Odometry": [
        _HEADER,
        "string child_frame_id",
        "geometry_msgs/PoseWithCovariance pose",
        "geometry_msgs/TwistWithCovariance twist",
    ],
    "sensor_msgs/JointState": [_HEADER, "string[] name", *_all("float64[]", "position velocity effort")],
    "sensor_msgs/Imu": [
        _HEADER,
        "geometry_msgs/Quaternion orientation",
        "float64[9] orientation_covariance",
        "geometry_msgs/Vector3 angular_velocity",
        "float64[9] angular_velocity_covariance",
        "geometry_msgs/Vector3 linear_acceleration",
        "float64[9] linear_acceleration_covariance",
    ],
    "sensor_msgs/BatteryState": [
        _HEADER,
        *_all("float32", "voltage temperature current charge capacity design_capacity percentage"),
        *_all("uint8", "power_supply_status power_supply_health power_supply_technology"),
        "bool present",
        *_all("float32[]", "cell_voltage cell_temperature"),
        *_all("string", "location serial_number"),
    ],
    "sensor_msgs/PointField": ["string name", "uint32 offset", "uint8 datatype", "uint32 count"],
    "sensor_msgs/PointCloud2": [
        _HEADER,
        *_all("uint32", "height width"),
        "sensor_msgs/PointField[] fields",
        "bool is_bigendian",
        *_all("uint32", "point_step row_step"),
        "uint8[] data",
        "bool is_dense",
    ],
    "go2_deploy/Steps": ["uint8[] data"],
    "go2_deploy/Command": _all("float64", "vx vy wz"),
    "go2_deploy/Status": [
        *_all("string", STATUS_WORDS),
        *_all("bool", STATUS_FLAGS),
        *_all("float64", "map_age_s ground_z"),
        *_all("go2_deploy/Command", "requested applied"),
        "geometry_msgs/Vector3 velocity",
        *_all("string", LATER_STATUS_WORDS),
        "string policy",
    ],
    "go2_deploy/Joint": _all("float64", "q dq torque"),
    "go2_deploy/Joints": _all("go2_deploy/Joint", JOINTS),
    "go2_deploy/Feet": _all("float64", LEGS),
    "go2_deploy/Body": ["go2_deploy/Joints joints", "go2_deploy/Feet foot_force", "geometry_msgs/Vector3 gyro"],
}
_RULE = "=" * 80


def _with_parts(kind: str) -> list[str]:
    parts = (field.split()[0].removesuffix("[]") for field in _FIELDS[kind])
    return list(dict.fromkeys([kind, *(each for part in parts if "/" in part for each in _with_parts(part))]))


def _idl(kind: str) -> str:
    package, name = kind.split("/")
    fields = " ".join(f"{field.replace('/', '::msg::').replace('float64', 'double')};" for field in _FIELDS[kind])
    return (
        f"{_RULE}\nIDL: {package}/msg/{name}\nmodule {package} {{ module msg {{ struct {name} {{ {fields} }}; }}; }};\n"
    )


def schema(kind: str) -> tuple[str, str, bytes]:
    """Its name, encoding and text, as MCAP stores them."""
    name = kind.replace("/", "/msg/")
    kinds = _with_parts(kind)
    (_, *parts) = kinds
    if kind == "go2_deploy/Body":  # its fields' names have capitals, which only IDL allows
        return name, "ros2idl", "".join(map(_idl, kinds)).encode()
    lines = [*_FIELDS[kind], *(line for part in parts for line in (_RULE, f"MSG: {part}", *_FIELDS[part]))]
    return name, "ros2msg", "\n".join([*lines, ""]).encode()
