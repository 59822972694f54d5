"""Where the robot starts in a scene, and where it is to go."""

from typing import Annotated

from pydantic import AfterValidator, Field

from go2_deploy.base import schemas
from go2_deploy.base.schemas import Schema
from go2_deploy.errors import InputError

Coordinate = Annotated[float, Field(ge=-1000, le=1000)]
Point = tuple[Coordinate, Coordinate]
START_FORM = "X,Y[,YAW[,Z]]"
GOAL_FORM = "X,Y[,Z]"


def _two_or_three(place: tuple[float, ...]) -> tuple[float, ...]:
    if len(place) not in (2, 3):
        raise ValueError("expected [x, y], or [x, y, z] with the height of a floor")
    return place


Place = Annotated[tuple[Coordinate, ...], AfterValidator(_two_or_three)]


class Origin(Schema):
    """A scene's start. The setting `sim.start` is an offset from it."""

    x_m: Coordinate = 0.0
    y_m: Coordinate = 0.0
    yaw_deg: float | None = None
    """Without it, the robot faces along x, or in a trial along its route."""
    z_m: Coordinate | None = None
    """The floor's height. Without it, the robot is on the floor that is nearest to z = 0."""

    def __str__(self) -> str:
        """As `--start` takes it."""
        return ",".join(str(each) for each in (self.x_m, self.y_m, self.yaw_deg or 0, self.z_m) if each is not None)


class Route(Schema):
    """What is given replaces the scene's own."""

    start: Origin | None = None
    waypoints_m: Annotated[list[Place], Field(max_length=1000)] = []
    goal_m: Place | None = None


def _numbers(text: str, source: str, form: str, most: int) -> list[float]:
    try:
        numbers = [float(part) for part in text.split(",")]
        if 2 <= len(numbers) <= most:
            return numbers
    except ValueError:
        pass
    raise InputError(f"{source} '{text}': expected {form}, as numbers with commas between them")


def parse_start(text: str, source: str = "--start") -> Origin:
    numbers = _numbers(text, source, START_FORM, len(Origin.model_fields))
    return schemas.validate(Origin, dict(zip(Origin.model_fields, numbers, strict=False)), source)


def parse_route(start: str | None = None, goals: list[str] | tuple[str, ...] | None = None) -> Route:
    """From the flags. All goals but the last are waypoints."""
    points = [_numbers(goal, "--goal", GOAL_FORM, 3) for goal in goals or ()]
    route = {"start": None if start is None else parse_start(start), "waypoints_m": points[:-1]}
    return schemas.validate(Route, route | {"goal_m": points[-1] if points else None}, "--goal")
