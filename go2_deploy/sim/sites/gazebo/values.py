"""The numbers and the poses in SDF's elements. These raise `ValueError` with the cause."""

from xml.etree.ElementTree import Element

import numpy as np
from scipy.spatial.transform import Rotation

from go2_deploy.base.arrays import Floats


def text(element: Element, tag: str) -> str:
    return element.findtext(tag, "").strip()


def is_true(word: str) -> bool:
    return word.strip().lower() in ("true", "1")


def numbers(element: Element, tag: str, *default: float) -> Floats:
    """As many as the default has."""
    words = text(element, tag).split()
    try:
        values = np.array([float(word) for word in words] or default)
        if len(values) == len(default) and np.isfinite(values).all():
            return values
    except ValueError:
        pass
    raise ValueError(
        f"<{tag}>{' '.join(words)[:80]}</{tag}> must have {len(default)} finite numbers, with spaces between"
    )


def sizes(element: Element, tag: str, *default: float) -> Floats:
    values = numbers(element, tag, *default)
    if (values < 0).any():
        raise ValueError(f"<{tag}>{text(element, tag)}</{tag}> is negative")
    return values


def own_pose(element: Element) -> Floats:
    """A transform of 4 x 4, in whichever frame the pose is relative to."""
    matrix = np.eye(4)
    pose = element.find("pose")
    if pose is None:
        return matrix
    if pose.get("rotation_format") == "quat_xyzw":
        values = numbers(element, "pose", 0, 0, 0, 0, 0, 0, 1)
        turn = Rotation.from_quat(values[3:])
    else:
        values = numbers(element, "pose", 0, 0, 0, 0, 0, 0)
        turn = Rotation.from_euler("xyz", values[3:], degrees=is_true(pose.get("degrees", "")))
    matrix[:3, :3] = turn.as_matrix()
    matrix[:3, 3] = values[:3]
    return matrix
