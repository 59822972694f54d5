"""Tells, from the names of what a policy observes, that it does another job than walking at a commanded velocity."""

import re
from collections.abc import Iterable
from pathlib import Path

from go2_deploy.errors import InputError

_MOTION = {
    r"(^|_)(motion|mimic|ref(erence)?_(dof|joint|body)|anchor_(pos|ori))(_|$)|^time_step$": (
        "it tracks a recorded motion ('{}'). Motion-tracking policies are not supported"
    ),
}
_CAMERA = {
    r"(^|_)depth(_|$)": "it needs a depth image ('{}'). Policies that need a camera are not supported",
    r"(^|_)(images?|camera|rgb|cnns)(_|$)": (
        "it needs a depth image or another picture ('{}'). Policies that need a camera are not supported"
    ),
}
_GOAL = {
    r"(^|_)(pose(_?2d)?|position|goal)_commands?(_|$)": (
        "it follows a goal ('{}'). Only policies that follow a velocity are supported"
    ),
}


def _refuse(causes: dict[str, str], names: Iterable[object], source: Path) -> None:
    in_words = {name: re.sub(r"(?<=[a-z])(?=[A-Z])|\W+", "_", name).lower() for name in map(str, names)}
    for pattern, cause in causes.items():
        for name, words in in_words.items():
            if re.search(pattern, words):
                raise InputError(f"{source}: {cause.format(name)}.")


def require_walking(observed: Iterable[object], source: Path) -> None:
    """Call it before anything else is judged, since no flag can mend these."""
    _refuse(_MOTION | _CAMERA | _GOAL, observed, source)


def require_no_camera(parts: Iterable[object], source: Path) -> None:
    """From the names of a network's parts. A motion among those may only have shaped its gait."""
    _refuse(_CAMERA, parts, source)
