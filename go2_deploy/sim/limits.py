"""How large a scene may be. It is counted before it is built, since building is what takes the time and the memory."""

MAX_GEOMS = 20_000
MAX_EXACT_TRIANGLES = 200_000
"""A mesh with more is simplified as a scan is, even if it was drawn."""
MAX_SCAN = 10_000_000
"""Points or triangles."""
MAX_SCANNED_M2 = 10_000
"""Of the surface of a mesh that is simplified."""
MAX_SITE_BYTES = 1_000_000_000
MAX_SDF_BYTES = 50_000_000
FURTHEST_M = 1000.0
MAX_MAP_CELLS = 25_000_000
MAX_HEIGHT_FIELD_CELLS = 20_000_000
"""In all its fields together. That is 200 m by 250 m, in cells of 5 cm."""


def excess(geoms: int = 0, cells: int = 0) -> str | None:
    if geoms > MAX_GEOMS:
        return f"the scene is beyond the limit of {MAX_GEOMS:,} geoms"
    if cells > MAX_HEIGHT_FIELD_CELLS:
        return f"the scene is beyond the limit of {MAX_HEIGHT_FIELD_CELLS:,} height-field cells"
    return None
