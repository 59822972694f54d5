"""Registers our environments with Gymnasium, whichever of the two is imported first, and without importing it."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType

_EPISODE_STEPS = {"Go2Locomotion": 1000, "Go2Navigation": 300}


def _register(gymnasium: ModuleType) -> None:
    for name, steps in _EPISODE_STEPS.items():
        if f"{name}-v0" not in gymnasium.registry:
            gymnasium.register(f"{name}-v0", f"go2_deploy.gym:{name}", max_episode_steps=steps)


class _Finder:
    """Finds Gymnasium as the others would, and registers once it has loaded."""

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name != "gymnasium":
            return None
        others = (each for each in sys.meta_path if type(each).__module__ != __name__)
        spec = next(filter(None, (each.find_spec(name, path, target) for each in others)), None)
        if spec and spec.loader:
            load = spec.loader.exec_module

            def load_and_register(module: ModuleType) -> None:
                load(module)
                _register(module)

            spec.loader.exec_module = load_and_register  # type: ignore[method-assign]
        return spec


def register() -> None:
    gymnasium = sys.modules.get("gymnasium")
    if gymnasium:
        _register(gymnasium)
    else:
        sys.meta_path.insert(0, _Finder())
