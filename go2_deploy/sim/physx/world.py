"""A PhysX scene that is built from a MuJoCo model."""

import math
from typing import Any

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.settings.sim import Sim
from go2_deploy.sim import _sim
from go2_deploy.sim.physx import geoms
from go2_deploy.sim.physx.articulation import Articulation
from go2_deploy.sim.physx.extra import sapien
from go2_deploy.sim.physx.frames import Frame
from go2_deploy.sim.physx.links import make_links
from go2_deploy.sim.physx.shapes import Shapes

Contact = tuple[int, int, float, list[float], list[float]]
"""Two geoms, and the normal force, the normal and the position of a point at which they touch."""

_POSITION_ITERATIONS = {"pgs": 12, "tgs": 4}
_VELOCITY_ITERATIONS = {"pgs": 2, "tgs": 1}
_USUAL_SOLVER = "pgs"
"""Under the other, feet bounce as they land, and a joint's speed is not quite the rate of its angle."""


def _system(model: mujoco.MjModel, solver: str) -> Any:
    physx = sapien().physx
    weightless = model.opt.disableflags & mujoco.mjtDisableBit.mjDSBL_GRAVITY.value
    gravity = np.zeros(3) if weightless else model.opt.gravity
    # Without threads, so that a seed fixes the result.
    physx.set_scene_config(gravity=gravity, enable_tgs=solver == "tgs", cpu_workers=0)
    system = physx.PhysxCpuSystem()
    system.timestep = model.opt.timestep
    return system


class World:
    def __init__(self, model: mujoco.MjModel, parts: _sim.RobotParts, origin_m: Floats, sim: Sim) -> None:
        """PhysX computes in single precision, so `origin_m` should be near the robot."""
        self._origin_m = origin_m
        self._step_s = model.opt.timestep
        self._solver = sim.physx_solver or _USUAL_SOLVER
        self._system = _system(model, self._solver)
        self._scene = sapien().Scene([self._system])
        self._shapes = Shapes(model, parts, sim.foot_torsion_m or 0)
        rest = mujoco.MjData(model)
        mujoco.mj_kinematics(model, rest)
        self._add_ground(rest)
        self.articulations = [self._add_tree(rest, tree) for tree in range(model.ntree)]

    def _add(self, component: Any) -> None:
        entity = sapien().Entity()
        entity.add_component(component)
        self._scene.add_entity(entity)

    def _add_ground(self, rest: mujoco.MjData) -> None:
        origin = Frame.of(self._origin_m)
        ground = sapien().physx.PhysxRigidStaticComponent()  # one for all, since SAPIEN visits each in every step
        for geom in np.flatnonzero(~geoms.moving(rest.model)).tolist():
            self._shapes.attach(ground, geom, Frame.of(rest.geom_xpos[geom], rest.geom_xmat[geom]).seen_from(origin))
        self._add(ground)

    def _add_tree(self, rest: mujoco.MjData, tree: int) -> Articulation:
        made = make_links(rest, tree, Frame.of(self._origin_m), self._shapes)
        articulation = made.links[0].articulation
        articulation.sleep_threshold = 0
        articulation.solver_position_iterations = _POSITION_ITERATIONS[self._solver]
        articulation.solver_velocity_iterations = _VELOCITY_ITERATIONS[self._solver]
        for link in made.links:
            self._add(link)
        return Articulation(rest.model, tree, made, self._origin_m)

    def step(self) -> None:
        self._system.step()

    def contacts(self) -> list[Contact]:
        """Those that bore a load in the last step."""
        found = []
        for contact in self._system.get_contacts():
            for point in contact.points:
                impulse_n_s = math.hypot(*point.impulse.tolist())
                if impulse_n_s:
                    first, second = map(self._shapes.geom_of.__getitem__, contact.shapes)
                    position_m = (point.position + self._origin_m).tolist()
                    found.append((first, second, impulse_n_s / self._step_s, point.normal.tolist(), position_m))
        return found
