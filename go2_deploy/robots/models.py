"""Each robot's built-in MuJoCo model. It is not in the catalogue, since the controller loads no MuJoCo."""

import mujoco

from go2_deploy.robots.catalogue import Robot
from go2_deploy.robots.g1.model import g1_spec
from go2_deploy.robots.go2.model import go2_spec


def built_in_spec(robot: Robot) -> mujoco.MjSpec:
    return {"go2": go2_spec, "g1": g1_spec}[robot.name]()
