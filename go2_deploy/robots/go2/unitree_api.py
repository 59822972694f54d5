"""The numbers of the robot's services. The same number means different things on different services."""

import enum

SWITCHER = "motion_switcher"
SPORT = "sport"
MODE_NAMES = ("mcf", "normal")
"""The sport controller's, since firmware 1.1.6 and before it."""
BAD_PARAMETER = 7001
UNKNOWN_NAME = 7004
NOT_IMPLEMENTED = 3203
BUSY = 7002
API_VERSION_ID = 1


class Switcher(enum.IntEnum):
    check_mode = 1001
    select_mode = 1002
    release_mode = 1003


class Sport(enum.IntEnum):
    damp = 1001
    stand_up = 1004
    stand_down = 1005
