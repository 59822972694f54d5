"""A Python function in a policy's place: the bundle that the core runs, whose answers the function gives."""

from pathlib import Path

from go2_deploy.base import schemas
from go2_deploy.policy.bundle import MODEL_FILE, Learned, assemble
from go2_deploy.policy.description import Description, MapLayout
from go2_deploy.policy.model_file import read_model
from go2_deploy.robots.go2.joints import JOINTS

FUNCTION_INPUT = "python_function"
"""Nobody feeds it, so that no replay takes the bundle for the function, and a missing answer trips a guard."""


def _field(number: int, value: int | str | bytes) -> bytes:
    """In protobuf's encoding, for numbers and lengths under 2**14."""
    if isinstance(value, int):
        return bytes([number << 3, value] if value < 128 else [number << 3, value & 127 | 128, value >> 7])
    content = value.encode() if isinstance(value, str) else value
    return bytes([number << 3 | 2]) + _field(0, len(content))[1:] + content


def _passing_on(inputs: dict[str, int]) -> bytes:
    """An ONNX model whose output `targets` is its first input. The package `onnx` comes only with training."""

    def tensor(name: str, size: int) -> bytes:
        return _field(1, name) + _field(2, _field(1, _field(1, 1) + _field(2, _field(1, _field(1, size)))))

    first = next(iter(inputs))
    node = _field(1, _field(1, first) + _field(2, "targets") + _field(4, "Identity"))
    ends = b"".join(_field(11, tensor(*each)) for each in inputs.items()) + _field(12, tensor("targets", inputs[first]))
    return _field(1, 8) + _field(7, node + _field(2, "stand_in") + ends) + _field(8, _field(2, 17))


def stand_in(name: str, like: Description, changes: dict[str, object], layout: MapLayout | None) -> Learned:
    """With the pose, gains, timing and commands of `like`, but for `changes`. Actions are targets in SDK2's order."""
    gains = {key: changes.pop(key) for key in ("kp", "kd") if key in changes}
    joints = {joint.name: joint.model_dump(exclude={"action_clip"}) for joint in like.joints}
    inputs = [{"name": "function", "terms": [{"term": "external", "name": FUNCTION_INPUT, "size": len(JOINTS)}]}]
    inputs += [{"name": "map", "terms": [{"term": "map", "layout": layout}]}] if layout else []
    own = {
        "about": "It stands in for a Python function.",
        "joints": [joints[joint] | gains | {"action_offset_rad": 0, "action_scale": 1} for joint in JOINTS],
        "inputs": inputs,
        "action_output": "targets",
    }
    kept = like.model_dump(include={"format", "period_s", "action_delay_s", "commands"})
    description = schemas.validate(Description, kept | own | changes, "PythonPolicy")
    model = _passing_on({each.name: each.size for each in description.inputs})
    return assemble(Path(name), description, read_model(Path(name, MODEL_FILE), model))
