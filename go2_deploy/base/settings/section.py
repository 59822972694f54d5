"""A section of the settings. Each key is one field, with its range, default, meaning and place of effect."""

import enum
from typing import Annotated, ClassVar, Literal

from pydantic import ConfigDict, Field

from go2_deploy.base.schemas import Schema


class Place(enum.Flag):
    """Where settings are used. A process that serves several places combines their flags."""

    lockstep = enum.auto()
    check = enum.auto()
    live = enum.auto()
    live_suite = enum.auto()
    external_sim = enum.auto()
    like_hardware = enum.auto()
    hardware = enum.auto()
    hardware_trial = enum.auto()


EVERYWHERE = ~Place(0)
PROCESSES = EVERYWHERE & ~(Place.lockstep | Place.check | Place.hardware_trial)
REAL = Place.hardware | Place.like_hardware
"""A rehearsal's file serves the `--hardware` stack too."""
HARDENED = Place.hardware | Place.hardware_trial
"""Wherever the controller goes by `Settings.on_hardware`."""
SIMULATED = EVERYWHERE & ~(Place.hardware | Place.external_sim)
"""Wherever our own simulated robot runs."""
EMULATED_MAP = EVERYWHERE & ~REAL


class Section(Schema):
    model_config = ConfigDict(validate_default=True, use_attribute_docstrings=True)
    usual_place: ClassVar[Place] = EVERYWHERE
    """Where a key takes effect, unless it is annotated with a `Place` of its own."""

    @classmethod
    def places(cls) -> dict[str, Place]:
        return {
            name: next((each for each in field.metadata if isinstance(each, Place)), cls.usual_place)
            for name, field in cls.model_fields.items()
        }


Percent = Annotated[float, Field(ge=0, le=100)]
Mounting = Literal["a", "b"]
