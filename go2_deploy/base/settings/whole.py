"""All the sections together, and how a file changes them."""

from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field

from go2_deploy import _core
from go2_deploy.base import formats, reading, schemas
from go2_deploy.base.damage import joint_set, lost_joints
from go2_deploy.base.settings.controller import Controller, Hardware
from go2_deploy.base.settings.lidar import Lidar
from go2_deploy.base.settings.section import PROCESSES, Section
from go2_deploy.base.settings.sim import Sim, robot_beside
from go2_deploy.errors import InputError
from go2_deploy.robots.catalogue import GO2, Robot
from go2_deploy.robots.go2.joints import JOINTS

_ONLY_OF_A_GO2 = (
    "damage",
    "training_model",
    "hung",
    "fleet",
    "flex_rad_per_nm",
    "lying_calf_rad",
    "start_temperature_c",
)
_STRICTER = (
    ("max_speed", min),
    ("state_timeout_s", min),
    ("require_remote", max),
    ("ledge_stop", max),
    ("seen_ground_only", max),
)


SECTIONS: dict[str, type[Section]] = {"controller": Controller, "hardware": Hardware, "sim": Sim, "lidar": Lidar}


class Settings(Section):
    format: Literal[1] = 1
    realtime_priority: Annotated[int, Field(ge=0, le=90), PROCESSES] = 20
    """The SCHED_FIFO priority of the controller and the simulator, where the system allows it. 0 is off."""
    controller: Controller = Controller()
    hardware: Hardware = Hardware()
    sim: Sim = Sim()
    lidar: Lidar = Lidar()

    def changed(self, changes: dict[str, Any], source: Path | str = "settings") -> "Settings":
        return schemas.validate(Settings, schemas.merged(self.model_dump(), changes), source)

    def core(self) -> _core.CoreSettings:
        """Unless the operator declares the damage, it is the parts that the simulated robot has lost."""
        controller = self.controller
        declared = self.controller.damage
        return _core.CoreSettings(
            **controller.model_dump(include=set(_core.CoreSettings.__match_args__), exclude_none=True)
            | {"blocked_time_s": controller.blocked_time_s or 0},
            limp_on_motor_fault=controller.on_motor_fault == "limp",
            lost_joints=joint_set(lost_joints(self.sim.damage if declared is None else declared)),
            dead_joints=joint_set(JOINTS.index(name) for name in declared or () if name in JOINTS),
        )

    def for_robot(self, robot: Robot) -> "Settings":
        """With that robot's built-in model, unless they name a model already."""
        return self if robot is GO2 or self.sim.robot else self.changed({"sim": {"robot": robot.name}})

    def require_fit(self, robot: Robot) -> None:
        """Refuses what only another robot has."""
        sim = self.sim
        controller = self.controller
        own = (*robot.joints, *robot.leg_parts)
        unfit = {f"sim.joints.{name}": True for name in sim.joints if name not in own}
        unfit |= {f"sim.encoder_zeros_rad.{name}": True for name in sim.encoder_zeros_rad or () if name not in own}
        if not robot.is_measured:
            unfit |= {f"sim.{key}": bool(getattr(sim, key)) for key in _ONLY_OF_A_GO2}
            unfit |= {
                f"controller.{key}": bool(getattr(controller, key))
                for key in ("damage", "auto_get_up", "always_map", "seen_ground_only")
            }
            unfit |= {
                "sim.motor_strength by leg": len(set((sim.motor_strength or {}).values())) > 1,
                "controller.odometry_scale": controller.odometry_scale != 1,
                "controller.on_motor_fault": controller.on_motor_fault == "limp",
                "controller.rescue_policy": controller.rescue_policy not in (Controller().rescue_policy, "none"),
                "lidar": self.lidar != Lidar(),
            }
        keys = [key for key, given in unfit.items() if given]
        if keys:
            raise InputError(f"The {robot.title} has no use for the settings {', '.join(keys)}")

    def on_hardware(self) -> "Settings":
        """Of each limit that both `controller` and `hardware` have, the stricter one holds."""
        both = {
            key: stricter(getattr(self.controller, key), getattr(self.hardware, key)) for key, stricter in _STRICTER
        }
        fixed: dict[str, Any] = {"auto_get_up": False, "always_map": True, "damage": self.controller.damage or {}}
        fixed["odometry_scale"] = self.hardware.odometry_scale or self.controller.odometry_scale
        return self.changed({"controller": both | fixed})

    def of_a_real_robot(self) -> "Settings":
        """For a robot that is simulated with `--like-hardware`."""
        return self.changed({"sim": {"fleet": True}}) if self.sim.fleet is None else self

    def overruled_on_hardware(self) -> list[str]:
        """A sentence for each limit that the user has set, and that the other section's is stricter than."""
        defaults = load_settings()
        held = self.on_hardware().controller
        return [
            f"{section}.{key} is {given}, but the stricter {other}.{key} of {getattr(held, key)} holds"
            for section, other in (("controller", "hardware"), ("hardware", "controller"))
            for key, _ in _STRICTER
            if (given := getattr(getattr(self, section), key))
            not in (getattr(held, key), getattr(getattr(defaults, section), key))
        ]


def load_settings(config: Path | dict[str, Any] | None = None, robot: Path | None = None) -> Settings:
    """The defaults, with a file's or a dict's changes, and then the `--robot` flag's."""
    settings = Settings().model_copy(deep=True)
    if config:
        path, given = (Path("config"), config) if isinstance(config, dict) else (config, reading.read_yaml(config))
        # A section whose keys are all commented out changes nothing.
        changes = formats.SETTINGS.upgraded(given, path)
        settings = settings.changed(
            {k: v for k, v in changes.items() if v is not None or k not in Settings.model_fields}, path
        )
        folder = settings.hardware.flight_folder
        if folder:
            settings = settings.changed({"hardware": {"flight_folder": path.parent / reading.at_home(folder)}})
        if settings.sim.robot and not robot:
            robot = robot_beside(path, settings.sim.robot)
    return settings.changed({"sim": {"robot": robot}}) if robot else settings
