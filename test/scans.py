"""A building of two storeys whose true shape is known, and scans of it."""

import numpy as np
import trimesh
from manifold3d import Manifold

STEPS, RISE_M, TREAD_M = 12, 0.16, 0.28
UPSTAIRS_M = STEPS * RISE_M
TOP_X = 1 + (STEPS - 1) * TREAD_M


def block(low, high):
    return Manifold.cube(np.subtract(high, low)).translate(low)


def as_mesh(solid):
    mesh = solid.to_mesh64()
    return trimesh.Trimesh(mesh.vert_properties[:, :3], mesh.tri_verts, process=False)


def building():
    """Stairs along x from x = 1 lead to a floor over the first. Beside them are a wall with a door, and a table."""
    solid = block((-1.5, -3, -0.2), (6.5, 3, 0)) + block((TOP_X, -3, UPSTAIRS_M - 0.2), (6.5, 3, UPSTAIRS_M))
    for step in range(STEPS - 1):
        solid += block((1 + step * TREAD_M, -0.7, 0), (TOP_X + 0.1, 0.7, (step + 1) * RISE_M))
    solid += block((-1.5, 2, 0), (4, 2.15, 2.4)) - block((-0.4, 1, 0), (0.4, 3, 2))
    solid += block((-1, -2.6, 0.7), (0.2, -1.8, 0.75)) + block((-0.45, -2.25, 0), (-0.35, -2.15, 0.7))
    ramp = Manifold.hull_points([(x, y, z) for y in (-2.8, -1.6) for x, z in ((1, 0), (2.5, 0), (2.5, 0.4))])
    return solid + ramp + block((4.6, -1, 0), (4.9, 1, 0.03))


def turned(points, yaw_rad):
    return np.asarray(points, float) @ trimesh.transformations.rotation_matrix(yaw_rad, [0, 0, 1])[:3, :3].T


def cloud_of(solid, count, noise_m):
    """Of all that is above the ground."""
    mesh = as_mesh(solid)
    mesh.update_faces(mesh.triangles_center[:, 2] > -0.01)
    points, _ = trimesh.sample.sample_surface(mesh, count, seed=0)
    return points + np.random.default_rng(0).normal(0, noise_m, points.shape)


def write_pcd(path, points):
    header = f"VERSION 0.7\nFIELDS x y z\nSIZE 4 4 4\nTYPE F F F\nCOUNT 1 1 1\nWIDTH {len(points)}\nHEIGHT 1\n"
    path.write_bytes(f"{header}POINTS {len(points)}\nDATA binary\n".encode() + np.float32(points).tobytes())
    return str(path)


def ground_errors_m(scene, solid, yaw_rad=0.0, margin_m=0.03):
    """At places on each floor of the solid, but for those within the margin of an edge."""
    mesh = as_mesh(solid)
    mesh.update_faces(mesh.face_normals[:, 2] > 0.9)
    places, faces = trimesh.sample.sample_surface(mesh, 1500, seed=1)
    around = margin_m * np.array([(1, 0, 0), (-1, 0, 0), (0, 1, 0), (0, -1, 0)])
    up = np.array([0, 0, 0.02])
    ramp = mesh.face_normals[faces, 2] < 0.999
    inner = [
        all(solid.ray_cast(tuple(each + up), tuple(each - up)) for each in place + around * (2 if sloped else 1))
        for place, sloped in zip(places, ramp, strict=True)
    ]
    places = turned(places[inner], yaw_rad)
    return np.array(scene.ground_under(places + np.array([0, 0, 0.3])), float) - places[:, 2]


def estate():
    """Twelve buildings side by side, with 1,400 m² of surface above the ground."""
    copies = [building().translate((8 * column, 6 * row, 0)) for column in range(4) for row in range(3)]
    return sum(copies[1:], copies[0])


def scanned_mesh(solid, edge_m, noise_m):
    mesh = as_mesh(solid.refine_to_length(edge_m))
    mesh.update_faces(mesh.vertices[mesh.faces[:, 0], 2] > -0.01)
    mesh.vertices = mesh.vertices + np.random.default_rng(0).normal(0, noise_m, mesh.vertices.shape)
    return mesh
