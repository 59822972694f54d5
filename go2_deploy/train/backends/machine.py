"""Where a stage runs. None of it changes what a checkpoint means, so each start may choose anew."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from importlib import util
from types import ModuleType
from typing import Literal

import torch

from go2_deploy.errors import InputError, SetupError
from go2_deploy.train.backends.mujoco_cpu import MujocoCpu
from go2_deploy.train.backends.physics import Physics
from go2_deploy.train.contract import Contract
from go2_deploy.train.stage import Stage
from go2_deploy.train.world import World

_TURING = 75
"""Its compute capability, times ten."""


def _quiet_warp() -> ModuleType:
    import warp

    warp.config.log_level = warp.LOG_WARNING  # the rest would go to standard output, which is for results
    return warp


@dataclass(frozen=True)
class Machine:
    backend: Literal["mujoco", "warp"] = "mujoco"
    device: Literal["cpu", "cuda"] = "cpu"
    worlds: int | None = None
    """In place of each stage's `robots`."""

    def placing(self) -> AbstractContextManager[object]:
        """New tensors go to the device. Saying so slows every operation a little, so the CPU is left unsaid."""
        return nullcontext() if self.device == "cpu" else torch.device(self.device)

    def scaled(self, stage: Stage) -> Stage:
        """More worlds give more minibatches of the same size, so each transition teaches as much as before."""
        minibatches, rest = divmod((self.worlds or stage.robots) * stage.minibatches, stage.robots)
        if rest:
            raise InputError(
                f"--worlds {self.worlds}: the stage '{stage.name}' has {stage.robots / stage.minibatches:g} robots "
                "in a minibatch, so give a multiple of that"
            )
        return stage.model_copy(update={"robots": self.worlds or stage.robots, "minibatches": minibatches})

    def physics(self, count: int, threads: int, policy: Contract, world: World) -> Physics:
        if self.backend == "mujoco":
            return MujocoCpu(count, threads, policy, world.motors, world.joint_changes)
        _quiet_warp()
        from go2_deploy.train.backends.mujoco_warp import MujocoWarp

        return MujocoWarp(count, self.device, policy, world)


ON_THE_CPU = Machine()


def machine_for(
    backend: Literal["mujoco", "warp"], device: Literal["cpu", "cuda"] | None, worlds: int | None
) -> Machine:
    device = device or ("cuda" if backend == "warp" else "cpu")
    if device == "cuda" and backend != "warp":
        raise InputError("--device cuda needs --backend warp")
    if device == "cuda" and not torch.cuda.is_available():
        raise SetupError("--device cuda: PyTorch finds no NVIDIA GPU. Warp also runs, slowly, with --device cpu.")
    if backend == "warp" and not util.find_spec("mujoco_warp"):
        raise SetupError("--backend warp needs MuJoCo Warp. Run `make install-warp`, or install the 'warp' extra.")
    if device == "cuda" and not _quiet_warp().is_cuda_available():
        raise SetupError(
            "--device cuda: PyTorch finds a GPU, but Warp does not. Its NVIDIA driver may be too old for Warp. "
            "Warp also runs, slowly, with --device cpu."
        )
    if device == "cuda" and _quiet_warp().get_device("cuda").arch < _TURING:
        raise SetupError("--device cuda: Warp needs a GPU of the Turing generation or a newer one.")
    return Machine(backend, device, worlds)
