"""The settings that a lockstep run goes by."""

from pathlib import Path
from typing import Any

from go2_deploy.base import effects
from go2_deploy.base.settings import Settings, load_settings
from go2_deploy.base.settings.section import Place
from go2_deploy.errors import InputError
from go2_deploy.robots.catalogue import Robot


def as_on_hardware(settings: Settings, robot: Robot) -> Settings:
    if robot.spec.must_balance:
        raise InputError(f"--like-hardware is refused for the {robot.title}, as --hardware is")
    # The tape's scale makes up for a real robot's feet, and would make a simulated one's odometry wrong.
    unscaled = settings.changed({"hardware": {"odometry_scale": None}})
    return unscaled.on_hardware().of_a_real_robot()


def trial_settings(
    config: Path | dict[str, Any] | None, model: Path | None, robot: Robot, like_hardware: bool
) -> Settings:
    settings = load_settings(config, model).for_robot(robot)
    effects.review(settings, Place.hardware_trial if like_hardware else Place.lockstep, config)
    return as_on_hardware(settings, robot) if like_hardware else settings
