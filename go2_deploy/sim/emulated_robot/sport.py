"""A stand-in for the robot's own controller: it holds a pose through rt/lowcmd until it is released."""

import json

from go2_deploy import _core
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.go2 import unitree_api
from go2_deploy.robots.go2.unitree_api import Sport, Switcher

_STANDING_POSE_RAD = (0.0, 0.67, -1.3) * 4
_MOVE_S = 1.5
_VERSION = "1.0.0.1"
_SWITCH_ANSWERS = 35
"""How many calls of `answer` a switch takes, which is 0.7 s. Unitree publishes no figure."""


class SportController:
    def __init__(self, dds: _core.DdsSettings, lying_calf_rad: float) -> None:
        self._switcher = _core.RpcServer(dds, unitree_api.SWITCHER)
        self._sport = _core.RpcServer(dds, unitree_api.SPORT)
        self.mode = unitree_api.MODE_NAMES[0]
        """Empty once it is released."""
        self._lying_rad = [*GO2.start_pose_rad[:2], lying_calf_rad] * len(GO2.legs)
        self._from = self._to = self._lying_rad
        self._moved_s = _MOVE_S
        self._command = self._holding(self._to)
        self._switching: _core.Call | None = None
        self._answers_to_go = 0

    @staticmethod
    def _holding(pose_rad: list[float]) -> _core.MotorCommand:
        return _core.MotorCommand(q=pose_rad, kp=[60.0] * 12, kd=[3.0] * 12)

    def _switch(self, call: _core.Call, q: list[float]) -> tuple[int, str]:
        if call.api_id == Switcher.check_mode:
            return 0, json.dumps({"form": "0", "name": self.mode})
        if call.api_id == Switcher.release_mode:
            self.mode = ""
            self._move(Sport.damp, q)
            return 0, ""
        if call.api_id != Switcher.select_mode:
            return (0, _VERSION) if call.api_id == unitree_api.API_VERSION_ID else (unitree_api.NOT_IMPLEMENTED, "")
        try:
            name = json.loads(call.json)["name"]
        except (ValueError, KeyError, TypeError, RecursionError):
            return unitree_api.BAD_PARAMETER, ""
        if name != unitree_api.MODE_NAMES[0]:
            return unitree_api.UNKNOWN_NAME, ""
        if not self.mode:
            self.mode = name
            self._move(Sport.stand_up, q)  # it stands up without being asked, as a real one may
        return 0, ""

    def _move(self, api_id: int, q: list[float]) -> int:
        if api_id == Sport.damp:
            self._command = _core.MotorCommand(kd=[3.0] * 12)
            self._moved_s = _MOVE_S
        elif api_id in (Sport.stand_up, Sport.stand_down):
            goal = _STANDING_POSE_RAD if api_id == Sport.stand_up else self._lying_rad
            self._from = q
            self._to = list(goal)
            self._moved_s = 0.0
        else:
            return unitree_api.NOT_IMPLEMENTED
        return 0

    def follow_remote(self, pressed: set[str], q: list[float]) -> None:
        """L2+A stands it up or lays it down, and L2+B damps it."""
        if "remote_stop" in pressed:
            self._move(Sport.damp, q)
        elif "remote_stand" in pressed:
            standing = any(self._command.kp) and self._to == list(_STANDING_POSE_RAD)
            self._move(Sport.stand_down if standing else Sport.stand_up, q)

    def _reply(self, call: _core.Call, code: int, text: str) -> None:
        self._switcher.send(_core.Call(call.id, call.api_id, text, code))

    def answer(self, q: list[float], switcher_silent: bool) -> None:
        """Call 50 times a second. A switch is answered once it is done, and until then the switcher is busy."""
        self._answers_to_go -= 1
        if self._switching and self._answers_to_go <= 0:
            self._reply(self._switching, *self._switch(self._switching, q))
            self._switching = None
        while call := self._switcher.take():
            if switcher_silent:
                continue
            if self._switching:
                self._reply(call, unitree_api.BUSY, "")
            elif call.api_id in (Switcher.release_mode, Switcher.select_mode):
                self._switching = call
                self._answers_to_go = _SWITCH_ANSWERS
            else:
                self._reply(call, *self._switch(call, q))
        while call := self._sport.take():
            if self.mode:
                call.code = self._move(call.api_id, q)
                call.json = ""
                self._sport.send(call)

    def command(self) -> _core.MotorCommand:
        """Call once a step."""
        if self._moved_s < _MOVE_S:
            self._moved_s += _core.STEP_S
            share = min(self._moved_s / _MOVE_S, 1)
            self._command = self._holding([a + (b - a) * share for a, b in zip(self._from, self._to, strict=True)])
        return self._command
