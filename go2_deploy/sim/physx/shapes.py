"""Makes PhysX's shapes from a model's geoms."""

import math
from typing import Any

import mujoco
import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.errors import InputError
from go2_deploy.robots.go2.model import Geom
from go2_deploy.sim import _sim
from go2_deploy.sim.physx import collisions, geoms, height_field
from go2_deploy.sim.physx.extra import sapien
from go2_deploy.sim.physx.frames import Frame

_CONTACT_OFFSET_M = 0.005
"""Two shapes make contact points from twice this distance. At 5 m/s a foot covers that in a step of 2 ms."""
_X_TO_Z = Frame.along([0, 0, 1])
"""PhysX has the axis of a cylinder or a capsule, and the normal of a plane, along x."""
_ELLIPSOID_POINTS = 120


def _on_unit_sphere() -> Floats:
    z = np.linspace(-1, 1, _ELLIPSOID_POINTS)
    angle_rad = np.arange(_ELLIPSOID_POINTS) * math.pi * (3 - math.sqrt(5))
    return np.column_stack([np.sqrt(1 - z**2) * np.cos(angle_rad), np.sqrt(1 - z**2) * np.sin(angle_rad), z])


class Shapes:
    """It remembers the geom behind each shape that it has made."""

    def __init__(self, model: mujoco.MjModel, parts: _sim.RobotParts, foot_torsion_m: float) -> None:
        self.geom_of: dict[Any, int] = {}
        self._model = model
        self._feet = parts.foot_geoms
        self._foot_torsion_m = foot_torsion_m
        self._surfaces = collisions.surfaces(model, parts.base_body)
        self._moving = geoms.moving(model)
        # PhysX has room for 65,535 materials, which is too few to give each shape its own.
        frictions = {surface.friction for surfaces in self._surfaces.values() for surface in surfaces}
        self._materials = {friction: sapien().physx.PhysxMaterial(friction, friction, 0) for friction in frictions}

    def _pieces(self, geom: int, material: Any) -> list[Any]:
        physx = sapien().physx
        model = self._model
        size_m = model.geom_size[geom]
        asset = model.geom_dataid[geom]
        match Geom(model.geom_type[geom]):
            case Geom.mjGEOM_PLANE:
                return [physx.PhysxCollisionShapePlane(material)]
            case Geom.mjGEOM_SPHERE:
                return [physx.PhysxCollisionShapeSphere(size_m[0], material)]
            case Geom.mjGEOM_CAPSULE:
                return [physx.PhysxCollisionShapeCapsule(size_m[0], size_m[1], material)]
            case Geom.mjGEOM_CYLINDER:
                return [physx.PhysxCollisionShapeCylinder(size_m[0], size_m[1], material)]
            case Geom.mjGEOM_BOX:
                return [physx.PhysxCollisionShapeBox(size_m, material)]
            case Geom.mjGEOM_HFIELD if not self._moving[geom]:
                return [physx.PhysxCollisionShapeTriangleMesh(*height_field.mesh(model, asset), [1, 1, 1], material)]
            case Geom.mjGEOM_HFIELD:
                hulls_m = list(height_field.prisms(model, asset))
            case Geom.mjGEOM_ELLIPSOID:
                hulls_m = [_on_unit_sphere() * size_m]
            case _:
                hulls_m = [model.mesh_vert[model.mesh_vertadr[asset] :][: model.mesh_vertnum[asset]]]
        return [physx.PhysxCollisionShapeConvexMesh(points_m, [1, 1, 1], material) for points_m in hulls_m]

    def attach(self, component: Any, geom: int, frame: Frame) -> None:
        """`frame` is the geom's in the component's. A geom that touches nothing is passed over."""
        model = self._model
        if Geom(model.geom_type[geom]) in (Geom.mjGEOM_PLANE, Geom.mjGEOM_CAPSULE, Geom.mjGEOM_CYLINDER):
            frame = frame @ _X_TO_Z
        for surface in self._surfaces.get(geom, ()):
            try:
                pieces = self._pieces(geom, self._materials[surface.friction])
            except RuntimeError as error:
                raise InputError(f"PhysX cannot simulate the shape of {geoms.label(model, geom)}: {error}") from None
            for shape in pieces:
                shape.local_pose = frame.pose()
                shape.contact_offset = _CONTACT_OFFSET_M
                shape.set_collision_groups([surface.type_bits, surface.affinity_bits, surface.apart_bits, 0])
                if geom in self._feet and self._foot_torsion_m:
                    # PhysX resists a twist with the sliding friction at this radius.
                    shape.min_patch_radius = self._foot_torsion_m / model.geom_friction[geom, 0]
                component.attach(shape)
                self.geom_of[shape] = geom
