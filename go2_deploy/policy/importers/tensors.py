"""Decides what each of a model's tensors is for, from its name or a flag."""

from go2_deploy.errors import InputError
from go2_deploy.policy.description import Input
from go2_deploy.policy.importers.draft import Flags, Section
from go2_deploy.policy.model_file import ModelFile

_ACTION_NAMES = ("actions", "action", "continuous_actions")


def _memory(model: ModelFile, flags: Flags) -> dict[str, str]:
    pairs: dict[str, str] = {}
    for name in model.inputs:
        stem = name.removesuffix("_in").removeprefix("in_")
        spellings = (f"{stem}_out", f"out_{stem}", f"next_{stem}", f"{stem}_next", f"new_{stem}")
        found = [output for output in spellings if output in model.outputs]
        if found:
            pairs[name] = found[0]
    for pair in flags.memory:
        if pair.count("=") != 1:
            raise InputError(f"--memory {pair}: expected INPUT=OUTPUT")
        name, output = pair.split("=")
        pairs[name] = output
    return pairs


def observed(model: ModelFile, flags: Flags) -> list[str]:
    """The inputs that are not memory."""
    memory = _memory(model, flags)
    names = [name for name in model.inputs if name not in memory]
    if not names:
        raise InputError(f"{model.path}: it has no input for an observation")
    return names


def assign(model: ModelFile, inputs: list[Input], flags: Flags) -> Section:
    """The keys of a `deploy.yaml` that name tensors."""
    memory = _memory(model, flags)
    names = observed(model, flags)
    if len(names) > len(inputs):
        raise InputError(
            f"{model.path}: the source describes {len(inputs)} of the inputs {names}. "
            f"If one is recurrent state, give --memory INPUT=OUTPUT; the outputs are {list(model.outputs)}. "
            "If one is a history, give --history. Or give each its own --terms, with / between them."
        )
    if len(names) < len(inputs):
        raise InputError(f"{model.path}: {len(inputs)} inputs are described, and it has only {names}")
    if len(names) == 1 or not all(each.name for each in inputs):
        inputs = [each.model_copy(update={"name": name}) for each, name in zip(inputs, names, strict=True)]
    outputs = [name for name in model.outputs if name not in memory.values()]
    candidates = [name for name in outputs if name in _ACTION_NAMES] or outputs
    if not flags.action_output and len(candidates) != 1:
        raise InputError(f"{model.path}: which of the outputs {outputs} is the action? Give --action-output.")
    action = flags.action_output or candidates[0]
    return {
        "inputs": [each.model_dump() for each in inputs],
        "action_output": action,
        "memory": [{"input": name, "output": output} for name, output in memory.items()],
        "ignored_outputs": [name for name in outputs if name != action],
    }
