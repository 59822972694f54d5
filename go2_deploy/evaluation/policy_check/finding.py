"""One line of a check."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Finding:
    check: str
    passed: bool
    detail: str
    warning: bool = False
    harmless: bool = False
    """It has failed, but only by being slow, which keeps no policy off the robot."""

    @property
    def bars_the_robot(self) -> bool:
        return not (self.passed or self.harmless)
