"""A policy that is a Python function."""

from collections.abc import Callable
from typing import Annotated, Any

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from go2_deploy.base import resources
from go2_deploy.base.arguments import checked
from go2_deploy.base.arrays import Floats
from go2_deploy.evaluation.trials import state
from go2_deploy.policy.bundle import load_learned
from go2_deploy.policy.description import Channel, MapLayout
from go2_deploy.policy.function import stand_in

_MAP = MapLayout(
    cells_x=state.MAP_CELLS_X,
    cells_y=state.MAP_CELLS_Y,
    cell_m=state.MAP_CELL_M,
    centre_m=state.MAP_CENTRE_M,
    channels=[Channel(layer="mean")],
)


class PythonPolicy:
    """A function from `Sensors` to 12 joint targets in rad. What is not given here is as the policy `blind` has it.

    `lidar=False` is faster, and gives no map. With the lidar, the controller limits the command while the map is poor,
    and makes it zero when the map is lost.
    """

    @checked
    def __init__(
        self,
        function: Callable[[state.Sensors], ArrayLike],
        *,
        kp: Annotated[float, Field(ge=1, le=500)] | None = None,
        kd: Annotated[float, Field(ge=0, le=20)] | None = None,
        period_s: float | None = None,
        action_delay_s: float | None = None,
        lidar: bool = True,
    ) -> None:
        given = {"kp": kp, "kd": kd, "period_s": period_s, "action_delay_s": action_delay_s}
        changes: dict[str, Any] = {key: value for key, value in given.items() if value is not None}
        like = load_learned(resources.SHIPPED + "blind").description
        name = getattr(function, "__name__", type(function).__name__)
        self.function = function
        self.bundle = stand_in(name, like, changes, _MAP if lidar else None)
        self.standing_pose: Floats = np.array([joint.default_rad for joint in self.bundle.description.joints])
        """The joints' angles as the function takes over, in rad."""
