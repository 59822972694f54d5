"""The Point Cloud Library's PCD."""

import re
from io import BytesIO

import numpy as np
from pypcd4.pypcd4 import MetaData, PointCloud

from go2_deploy.sim.sites.formats.mesh import Mesh, require_few
from go2_deploy.sim.sites.formats.text import plain


def read(raw: bytes) -> Mesh:
    if raw.startswith((b"\xff\xfe", b"\xfe\xff")):
        raw = plain(raw)
    end = re.search(rb"[\r\n][ \t]*DATA[ \t]+(\w+)[ \t]*(\r\n|\r|\n)", raw)
    if not end:
        raise ValueError("it has no PCD header")
    lines = map(str.split, plain(raw[: end.end()]).decode(errors="replace").splitlines())
    said = {words[0]: words[1:] for words in lines if words and not words[0].startswith("#")}
    if not {"x", "y", "z"} <= set(said.get("FIELDS", ())):
        raise ValueError("it has no fields x, y and z")
    # Older files have another version, which reads the same, and may leave out the counts.
    said = {"COUNT": ["1"] * len(said["FIELDS"]), "WIDTH": said["POINTS"]} | said | {"VERSION": ["0.7"]}
    keys = ("VERSION", "FIELDS", "SIZE", "TYPE", "COUNT", "WIDTH", "POINTS", "DATA")
    header = [" ".join([key, *said[key]]) for key in keys]
    described = MetaData.parse_header(header)
    require_few(described.points, "points")
    body = raw[end.end() :]
    if end[1] == b"ascii":  # the library takes only single spaces
        columns = [(described.build_dtype().names or ()).index(axis) for axis in "xyz"]
        points = np.loadtxt(BytesIO(plain(body)), usecols=columns, ndmin=2)
    else:
        cloud = PointCloud.from_fileobj(BytesIO("\n".join([*header, ""]).encode() + body))  # type: ignore[arg-type]
        points = cloud.numpy(("x", "y", "z")).astype(float)
    if len(points) < described.points:
        raise ValueError(f"it ends after {len(points):,} of its {described.points:,} points")
    return Mesh(points)
