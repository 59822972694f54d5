"""A robot and its terrain as one MuJoCo model, from a shipped name, a terrain YAML, a site or an MJCF."""

import hashlib
import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import Any

import mujoco
import numpy as np

from go2_deploy.base import reading, resources, schemas
from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.base.places import Origin, Route
from go2_deploy.base.settings.sim import Sim
from go2_deploy.errors import InputError, warn
from go2_deploy.robots.catalogue import GO2, Robot, robot_of
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.robots.go2.model import simplified_spec
from go2_deploy.robots.models import built_in_spec
from go2_deploy.sim import _sim, actuators, contacts, meshes, payload, robot_parts, ros_map
from go2_deploy.sim.floors import floors_at
from go2_deploy.sim.goals import Goal, marked, stated
from go2_deploy.sim.mjcf import Mjcf, blaming, read_mjcf, require_finite_assets
from go2_deploy.sim.physics_options import SOLVER_OPTIONS, cap_time_step, merge_options
from go2_deploy.sim.sites import reach, site
from go2_deploy.sim.start import standing_z
from go2_deploy.sim.terrain import Terrain

_PREFIX = "go2/"
"""Keeps the robot's names apart from the terrain's."""
_TERRAIN_GROUP = 0
_INTANGIBLE_GROUP = 2
_ROBOT_GROUP = 3
_TERRAIN = (np.arange(6) == _TERRAIN_GROUP).astype(np.uint8)
_AT_ZERO = Origin()
_WAYPOINT = re.compile(r"waypoint_([0-9]+)")


@dataclass(frozen=True)
class Scene:
    source: Path
    model: mujoco.MjModel
    parts: _sim.RobotParts
    built_in_robot: bool = False
    """A user's own robot keeps its joints, whatever `sim.motors` is."""
    origin: Origin = _AT_ZERO
    waypoints_m: tuple[tuple[float, ...], ...] | None = None
    goal_m: tuple[float, ...] | None = None
    """These two replace the model's sites."""
    extent: reach.Extent | None = None
    """Of a user's site, without the level ground that it is given."""

    def __reduce__(self) -> tuple[object, ...]:
        parts = [getattr(self.parts, name) for name in self.parts.__match_args__]
        return _rebuild, (
            self.source,
            self.model,
            parts,
            self.built_in_robot,
            self.origin,
            self.waypoints_m,
            self.goal_m,
            self.extent,
        )

    @property
    def robot(self) -> Robot:
        return robot_of(self.parts.robot)

    def _with_route(self, route: Route) -> "Scene":
        scene = replace(self, origin=route.start or self.origin, goal_m=route.goal_m or self.goal_m)
        return replace(scene, waypoints_m=tuple(route.waypoints_m)) if route.goal_m or route.waypoints_m else scene

    def routed(self, route: Route) -> "Scene":
        """A new goal also drops the scene's waypoints, which led to the old one.

        Raises `InputError` for a site that the robot would then never meet.
        """
        scene = self._with_route(route)
        if not self.extent:
            return scene
        data = self.at_rest()
        origin = reach.start_in(self.extent, data, self.terrain_geoms(), scene.origin)
        onward = [*(scene.waypoints_m or ()), scene.goal_m] if scene.goal_m else []
        reach.review(self.extent, data, self.terrain_geoms(), origin, [(x, y) for x, y, *_ in onward])
        return replace(scene, origin=origin)

    def at_rest(self) -> mujoco.MjData:
        """The terrain in its place. The robot is wherever its model has it."""
        data = mujoco.MjData(self.model)
        mujoco.mj_kinematics(self.model, data)
        return data

    def sha256(self) -> str:
        """Of the compiled model, with the robot."""
        content = np.empty(mujoco.mj_sizeModel(self.model), np.uint8)
        mujoco.mj_saveModel(self.model, None, content)
        return hashlib.sha256(content.data).hexdigest()

    def terrain_geoms(self) -> Indices:
        """Those that the robot can touch."""
        model = self.model
        solid = (model.geom_contype | model.geom_conaffinity) != 0
        return np.flatnonzero(solid & (model.body_rootid[model.geom_bodyid] != self.parts.base_body))

    def _waypoint_sites(self, names: Iterable[str]) -> list[str]:
        numbered = sorted((int(found[1]), name) for name in names if (found := _WAYPOINT.fullmatch(name)))
        for (number, name), (following, other) in pairwise(numbered):
            if number == following:
                raise InputError(f"{self.source}: the sites '{name}' and '{other}' have the same number")
        return [name for _, name in numbered]

    def _stated_goal(self, data: mujoco.MjData, name: str, place: tuple[float, ...]) -> tuple[str, Goal]:
        x, y, *height = place
        if not height:
            return name, Goal((x, y))
        try:
            return name, stated(name, (x, y), height[0], floors_at(data, self.terrain_geoms(), x, y))
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None

    def _marked_goal(self, data: mujoco.MjData, site_name: str) -> tuple[str, Goal]:
        x, y, z = data.site(site_name).xpos.tolist()
        name = f"the site '{site_name}'"
        if self.model.body_weldid[self.model.site(site_name).bodyid[0]]:  # as on a deck, whose height changes
            return name, Goal((x, y))
        return name, marked((x, y), z, floors_at(data, self.terrain_geoms(), x, y))

    @property
    def _site_names(self) -> list[str]:
        return [self.model.site(index).name for index in range(self.model.nsite)]

    @cached_property
    def _named_goals(self) -> list[tuple[str, Goal]]:
        data = self.at_rest()
        if self.waypoints_m is None:
            route = [self._marked_goal(data, name) for name in self._waypoint_sites(self._site_names)]
        else:
            route = [self._stated_goal(data, f"waypoint {n}", place) for n, place in enumerate(self.waypoints_m, 1)]
        if self.goal_m:
            route.append(self._stated_goal(data, "the goal", self.goal_m))
        elif "goal" in self._site_names:
            route.append(self._marked_goal(data, "goal"))
        return route

    def goal_heights_m(self) -> list[float]:
        """Of the floors that the route names, if there is one."""
        return [goal.floor_z for _, goal in self._named_goals if goal.floor_z is not None]

    def goals(self) -> list[Goal]:
        """The waypoints and then the goal. A model's are its sites `waypoint_1`, `waypoint_2` and so on, and `goal`."""
        if not self.goal_m and "goal" not in self._site_names:
            own = 'add <site name="goal" pos="X Y Z"/> to its worldbody' if self.source.suffix.lower() == ".xml" else ""
            raise InputError(f"{self.source}: a crossing needs a goal. Give --goal X,Y{f', or {own}' if own else ''}.")
        for name, before, after in self._legs_on_the_spot():
            if before.floor_z is None or after.is_level_with(before.floor_z):
                raise InputError(f"{self.source}: {name} is within 0.3 m of the point before it")
        return [goal for _, goal in self._named_goals]

    def _legs_on_the_spot(self) -> list[tuple[str, Goal, Goal]]:
        """Those whose ends are in one place, as seen from above, each with the name of its end."""
        start = Goal((self.origin.x_m, self.origin.y_m), self.origin.z_m or 0.0)
        legs = pairwise([("", start), *self._named_goals])
        return [(name, one, other) for (_, one), (name, other) in legs if math.dist(one.xy_m, other.xy_m) < 0.3]

    def goals_in_straight_lines(self) -> list[Goal]:
        """Only a planner can reach a place that is right over the one before."""
        goals = self.goals()
        for name, _, _ in self._legs_on_the_spot():
            raise InputError(f"{self.source}: {name} is within 0.3 m of the point before it, as seen from above")
        return goals

    def route_m(self) -> list[tuple[float, float]]:
        """The x and y of each of `goals`."""
        return [goal.xy_m for goal in self.goals()]

    def ground_under(self, points: Iterable[Sequence[float]]) -> list[float | None]:
        """The height of the first surface below each point."""
        data = self.at_rest()
        drops = ((p[2], mujoco.mj_ray(self.model, data, p, [0, 0, -1], _TERRAIN, True, -1, None)) for p in points)
        return [z - drop if drop >= 0 else None for z, drop in drops]

    def free_length(self, start: Floats, end: Floats) -> float | None:
        """How far from `start` the terrain first blocks the line to `end`."""
        share = mujoco.mj_ray(self.model, self.at_rest(), start, end - start, _TERRAIN, True, -1, None)
        return share * math.dist(start, end) if 0 <= share <= 1 else None

    def standing_z(self, x: float, y: float, yaw_rad: float = 0.0, z: float | None = None) -> float:
        """The ground's height under a robot at this pose, on the floor at about `z` or else the one nearest to 0.

        Raises `InputError` with the cause if the pose is not free.
        """
        try:
            return standing_z(self.model, self.at_rest(), self.terrain_geoms(), x, y, yaw_rad, z)
        except InputError as error:
            raise InputError(f"{self.source}: {error}") from None

    def warn_of_lost_contacts(self, sim: Sim | None) -> None:
        frictions = (sim.foot_friction, sim.foot_torsion_m, sim.foot_rolling_m) if sim else ()
        contacts.warn_of_losses(self.model, self.parts, frictions, self.source)

    def start(self, x: float = 0.0, y: float = 0.0, yaw_rad: float = 0.0) -> mujoco.MjData:
        """The robot lying at this offset from the scene's start."""
        origin = self.origin
        return self.lying_at(origin.x_m + x, origin.y_m + y, math.radians(origin.yaw_deg or 0) + yaw_rad, origin.z_m)

    def lying_at(self, x: float, y: float, yaw_rad: float = 0.0, z: float | None = None) -> mujoco.MjData:
        """A Go2 lying on its belly, or a G1 standing, just above the ground that `standing_z` finds."""
        model = self.model
        data = mujoco.MjData(self.model)
        ground_z = self.standing_z(x, y, yaw_rad, z)
        base = data.joint(model.body_jntadr[self.parts.base_body])
        base.qpos = [x, y, ground_z + self.robot.start_height_m, math.cos(yaw_rad / 2), 0, 0, math.sin(yaw_rad / 2)]
        data.qpos[model.jnt_qposadr[self.parts.joints]] = self.robot.start_pose_rad
        mujoco.mj_forward(model, data)
        return data


def _rebuild(source: Path, model: mujoco.MjModel, parts: list[Any], *rest: Any) -> Scene:
    return Scene(source, model, _sim.RobotParts(*parts), *rest)


def _sort_geoms(model: mujoco.MjModel, base: int) -> None:
    """The lidar sees what the robot can touch, whatever its group or colour."""
    solid = (model.geom_contype | model.geom_conaffinity) != 0
    on_robot = model.body_rootid[model.geom_bodyid] == base
    model.geom_group[:] = np.where(solid, np.where(on_robot, _ROBOT_GROUP, _TERRAIN_GROUP), _INTANGIBLE_GROUP)
    model.geom_rgba[solid, 3] = model.mat_rgba[:, 3] = 1


def _robot(sim: Sim | None) -> Mjcf:
    robot = (sim and sim.named_robot) or GO2
    if sim and sim.training_model and (sim.robot_file or not robot.is_trainable):
        raise InputError(f"sim.training_model is a robot of its own, so {sim.robot} cannot be used with it")
    if sim and sim.robot_file:
        return read_mjcf(sim.robot_file)
    return Mjcf(simplified_spec() if sim and sim.training_model else built_in_spec(robot), SOLVER_OPTIONS)


def _attach(
    robot: Mjcf, kind: Robot, scene: Mjcf, source: Path, robot_source: Path, settled: set[str]
) -> mujoco.MjModel:
    merge_options(scene, robot, source, settled)
    with blaming(robot_source):
        alone = robot.spec.compile()
        scene.spec.attach(robot.spec, prefix=_PREFIX, frame=scene.spec.worldbody.add_frame())
    with blaming(source):
        model = scene.spec.compile()
    base = robot_parts.base_body(alone, "", kind)
    if ((alone.geom_contype | alone.geom_conaffinity) != 0)[alone.body_rootid[alone.geom_bodyid] != base].any():
        warn(f"{robot_source}: it has solid geoms besides the robot's, such as a floor. They are added to the scene.")
    own_kg = alone.body_subtreemass[base]
    mass_kg = model.body_subtreemass[robot_parts.base_body(model, _PREFIX, kind)]
    if not math.isclose(own_kg, mass_kg, rel_tol=1e-6):
        warn(
            f"{robot_source}: the robot weighs {mass_kg:.4g} kg in the scene, and not its own {own_kg:.4g} kg. "
            "A <compiler> attribute such as settotalmass holds for the whole scene or not at all."
        )
    return model


def _warn_of_unused_names(spec: mujoco.MjSpec, source: Path) -> None:
    names = (each.name for each in spec.sites)
    odd = [name for name in names if name.lower().startswith("waypoint") and not _WAYPOINT.fullmatch(name)]
    if odd:
        warn(f"{source}: a route leaves out the sites {', '.join(odd)}. Call them waypoint_1, waypoint_2 and so on.")
    odd = [joint.name for joint in spec.joints if joint.name.endswith(JOINTS[0]) and joint.name != JOINTS[0]]
    if odd:
        warn(f"{source}: the robot with the joint '{odd[0]}' is not driven. The one that is has '{JOINTS[0]}'.")


def _build(mjcf: Mjcf, source: Path, sim: Sim | None) -> Scene:
    robot_file = sim.robot_file if sim else None
    settled = {"timestep"} if sim and sim.time_step_s else set()
    settled |= {"cone", "impratio"} if sim and sim.contact_cone else set()
    _warn_of_unused_names(mjcf.spec, source)
    robot = robot_parts.robot_in(mjcf.spec)
    if robot:
        if sim and (named := sim.named_robot) and named is not robot:
            raise InputError(f"{source}: this scene includes a {robot.title}, and not a {named.title}")
        if sim and (robot_file or sim.training_model):
            other = robot_file or "the training model"
            raise InputError(f"{source}: this scene includes a robot, so {other} cannot be used with it")
        prefix = ""
        robot_source = source
        robot_parts.prepare_robot(mjcf.spec, source)
        with blaming(source):
            model = mjcf.spec.compile()
    else:
        prefix = _PREFIX
        robot_source = robot_file or source
        own = _robot(sim)
        robot = robot_parts.prepare_robot(own.spec, robot_source)
        model = _attach(own, robot, mjcf, source, robot_source, settled)
    with blaming(source):
        require_finite_assets(model, source)
        if meshes.split_concave(mjcf.spec, model, robot_parts.base_body(model, prefix, robot), source):
            model = mjcf.spec.compile()
        parts = robot_parts.find_parts(model, prefix, robot, robot_source)
        scene = Scene(source, model, parts, built_in_robot=bool(prefix) and not robot_file)
        cap_time_step(model, source if "timestep" in mjcf.options else robot_source, settled)
        actuators.release_legs(model, parts.joints, robot_source)
        if robot.hold_gains:
            actuators.hold_other_joints(model, parts.joints, parts.base_body)
        payload.switch_off(model, parts)
        _sort_geoms(model, parts.base_body)
        mujoco.MjData(model)  # raises if the memory is too little
    scene.warn_of_lost_contacts(sim)
    return scene


def build_scene(spec: mujoco.MjSpec, source: Path, sim: Sim | None = None) -> Scene:
    """Puts the robot that `sim` chooses into `spec`, unless it has one already."""
    return _build(Mjcf(spec), source, sim)


def terrain_scene(terrain: Terrain, source: Path, sim: Sim | None = None) -> Scene:
    return build_scene(terrain.spec(), source, sim).routed(terrain)


def _is_yaml(path: Path) -> bool:
    return path.suffix.lower() in (".yaml", ".yml")


def is_terrain(path: Path) -> bool:
    if not _is_yaml(path):
        return False
    document = reading.read_yaml(path)
    return not (ros_map.is_ros_map(document) or site.is_site_file(document))


def _site_scene(found: site.Site, source: Path, sim: Sim | None) -> Scene:
    return replace(build_scene(found.spec, source, sim), extent=found.extent)._with_route(found.route)


def read_scene(path: Path, sim: Sim | None = None) -> Scene:
    if path.suffix.lower() in site.SUFFIXES and path.is_file():
        return _site_scene(site.read_site(path), path, sim)
    if not _is_yaml(path):
        return _build(read_mjcf(path), path, sim)
    document = reading.read_yaml(path)
    if ros_map.is_ros_map(document):
        return _site_scene(ros_map.read_map(document, path), path, sim)
    if site.is_site_file(document):
        found, route = site.read_site_file(document, path)
        return _site_scene(found, path, sim)._with_route(route)
    return terrain_scene(schemas.validate(Terrain, document, path), path, sim)


def load_scene(name_or_path: str, sim: Sim | None = None) -> Scene:
    return read_scene(resources.find("scene", name_or_path, "scenes"), sim)
