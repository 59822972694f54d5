"""The settings of the L1 emulator."""

from typing import Annotated, Any

from pydantic import AfterValidator, Field

from go2_deploy import _core
from go2_deploy.base.schemas import NonNegative, Positive, Range, Share
from go2_deploy.base.settings.section import EMULATED_MAP, Mounting, Place, Section
from go2_deploy.base.settings.sim import Offset, Tilt

RAW_STEPS_PER_SWEEP = 3


def _within(low: float, high: float) -> AfterValidator:
    def check(bounds: tuple[float, float]) -> tuple[float, float]:
        if bounds[0] < low or bounds[1] > high:
            raise ValueError(f"must lie within {low} and {high}")
        return bounds

    return AfterValidator(check)


class Lidar(Section):
    """The L1 emulator. Each seed draws one value from each range. The last four keys are faults."""

    usual_place = EMULATED_MAP | Place.like_hardware

    point_share: Annotated[Range, _within(0, 1)] = (0.5, 1.0)
    """Of 21,600 points a second."""
    frame_rate_hz: Annotated[Range, _within(1, 50), EMULATED_MAP] = (10, 16)
    latency_s: Annotated[Range, _within(0, 5), EMULATED_MAP] = (0.04, 0.12)
    dropped_share: Annotated[Range, _within(0, 1)] = (0.01, 0.03)
    """Of the frames."""
    outage_s: Annotated[Range, _within(0, 3600)] = (0.3, 1.0)
    """It is drawn for each outage."""
    outage_every_s: Positive = 10
    range_noise_m: Annotated[Range, _within(0, 0.5)] = (0.005, 0.015)
    """The standard deviation."""
    range_m: Annotated[float, Field(ge=4, le=100)] = 20
    """To a white wall. Dark or slanted ones are seen less far. The L1 RM has 30."""
    mounting: Mounting = "a"
    """Either a or b."""
    tilt_deg: Tilt | None = None
    """From that mounting, as {pitch: 2}. The fleet draws this and the next."""
    shift_m: tuple[Offset, Offset, Offset] | None = None
    """As [0.01, 0, 0], in the base's frame."""
    drift_per_m: Annotated[Share, EMULATED_MAP] = 0.015
    """The most on each axis, on top of the estimator's own drift."""
    right_half_invalid: Annotated[bool, EMULATED_MAP] = False
    height_offset_m: Annotated[float, Field(ge=-1, le=1), EMULATED_MAP] = 0
    frozen_after_m: Annotated[NonNegative | None, EMULATED_MAP] = None
    """This far from the start, the same grid goes on being sent as new."""
    lost_after_m: Annotated[NonNegative | None, EMULATED_MAP] = None
    """This far from the start, grids stop. With 0, there is no map at all."""

    def raw_fields(self) -> dict[str, Any]:
        """For clouds as the sensor sends them, whose points are cast from many poses, so that they need de-skewing."""
        return self.fields() | {"sweep_s": RAW_STEPS_PER_SWEEP * _core.STEP_S}

    def fields(self) -> dict[str, Any]:
        """For `_sim.L1Settings`."""
        given = self.model_dump(exclude_none=True, exclude={"tilt_deg", "shift_m"})
        given["mounting"] = _core.Mounting[self.mounting]
        turn = _core.Quat.from_angles(*(self.tilt_deg or Tilt()).radians())
        given["misplaced"] = _core.Pose(_core.Vec3(*self.shift_m or ()), turn)
        return {name: _core.Interval(*value) if isinstance(value, tuple) else value for name, value in given.items()}
