"""`go2 doctor`: listens to the robot and times this computer. It asks one question, and commands nothing."""

import math
import os
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from go2_deploy import _core
from go2_deploy.base import process
from go2_deploy.base.libraries import onnxruntime_library
from go2_deploy.base.network import LOOPBACK
from go2_deploy.base.settings import Settings
from go2_deploy.errors import SetupError
from go2_deploy.policy.lineup import Lineup
from go2_deploy.robots.catalogue import GO2
from go2_deploy.robots.go2.joints import JOINTS
from go2_deploy.runtime.hardware.floor import find_floor
from go2_deploy.runtime.hardware.services import Services

if TYPE_CHECKING:
    from go2_deploy.recording.bag import Bag

Level = Literal["ok", "warning", "failed"]

_LISTEN_S = 2.0
_FIND_ROBOT_S = 3.0
_LEAST_STATE_HZ = 400
_LEAST_CLOUD_HZ = 8
_FLAT_DEG = 5.0
_CABLE = "Use a cable straight to the robot, not Wi-Fi, and close other programs that use it."
_BUSY = "The simulator does not keep real time. Close other programs on this computer."
_RECORDER = "The recorder may be the cause, and not the robot. `go2 doctor` on the robot tells."


@dataclass(frozen=True)
class Finding:
    check: str
    level: Level
    seen: str
    advice: str = ""


def as_lines(findings: list[Finding]) -> str:
    marks = {"ok": "ok", "warning": "warning", "failed": "FAILED"}
    return "\n".join(
        f"{marks[each.level]:8} {each.check:19} {each.seen}" + (f"\n{'':28} {each.advice}" if each.advice else "")
        for each in findings
    )


def _judge(check: str, good: object, seen: str, advice: str, otherwise: Level = "failed") -> Finding:
    return Finding(check, "ok", seen) if good else Finding(check, otherwise, seen, advice)


def _xyz(vector: _core.Vec3) -> list[float]:
    return [vector.x, vector.y, vector.z]


@dataclass(frozen=True)
class Doctor:
    settings: Settings
    lineup: Lineup
    hardware: bool
    """If false, a signal that simulators leave out does not fail a check."""

    @property
    def _missing(self) -> Level:
        return "failed" if self.hardware else "warning"

    def _timing(self, arrivals_s: Sequence[float], advice: str, otherwise: Level = "failed") -> Iterator[Finding]:
        slack_s = self.settings.hardware.max_lateness_s
        gaps_s = np.diff(arrivals_s)
        rate_hz = 1 / gaps_s.mean()
        late_s = float(np.quantile(gaps_s, 0.99)) - _core.STEP_S
        yield _judge(
            "LowState rate", rate_hz >= min(_LEAST_STATE_HZ, 2 / slack_s), f"{rate_hz:.0f} Hz", advice, otherwise
        )
        yield _judge(
            "LowState jitter",
            late_s <= slack_s and gaps_s.max() < self.settings.controller.state_timeout_s,
            f"{max(late_s, 0) * 1e3:.1f} ms at p99; the longest gap was {gaps_s.max() * 1e3:.0f} ms",
            advice,
            otherwise,
        )

    def _stream(self, states: list[_core.RobotState], wired: bool) -> Iterator[Finding]:
        sums = [state.checksum for state in states]
        bad = sums.count(_core.Checksum.bad)
        if bad:
            advice = "Check the cable. If all are wrong, this firmware's LowState is not the one that we know."
            advice = advice if wired else "The simulator sends a wrong one. Mend it, or leave it at zero."
            yield Finding("LowState CRC", "failed", f"{bad} of {len(sums)} wrong", advice)
        else:
            good = _core.Checksum.good in sums
            advice = "A real Go2 fills it in. Check that this is one."
            yield _judge("LowState CRC", good, "all right" if good else "none sent", advice, self._missing)
        first = states[0]
        last = states[-1]
        moving = first.tick_ms != last.tick_ms and any(state.q != first.q for state in states)
        seen = "tick and sensors change" if moving else "its tick or its sensors stand still"
        yield _judge("LowState is live", moving, seen, "Restart the robot.", self._missing)

    def _ownership(self, heard: _core.Heard, services: Services) -> Iterator[Finding]:
        try:
            mode = services.mode()
            yield Finding("motion switcher", "ok", f"in mode '{mode}'" if mode else "released")
        except SetupError as error:
            mode = ""
            advice = "A real Go2 needs firmware 1.0.24 or later, and the EDU model."
            yield Finding("motion switcher", self._missing, str(error), advice)
        writers = len(heard.commands_by_writer)
        expected = int(bool(mode))
        yield _judge(
            "rt/lowcmd",
            writers <= expected,
            f"writers: {writers}, where {'the sport controller' if mode else 'none'} is expected",
            "Stop the other program. It may be a `go2 up` of your own, or run on the robot's own computer.",
        )

    def _body(self, states: list[_core.RobotState], must_be_still: bool = True) -> Iterator[Finding]:
        limits = self.settings.controller
        last = states[-1]
        turning = float(np.linalg.norm(np.mean([_xyz(state.gyro) for state in states], axis=0)))
        felt = _core.Vec3(*np.mean([_xyz(state.orientation.rotate(state.accelerometer)) for state in states], axis=0))
        tilt_deg = math.degrees(last.orientation.tilt())
        yield _judge(
            "IMU",
            abs(felt.z - 9.81) < 1
            and math.hypot(felt.x, felt.y) < 1.5
            and (turning < 0.1 or not must_be_still)
            and tilt_deg < limits.max_stand_up_tilt_deg,
            f"gravity {felt.z:.2f} m/s^2, turning at {turning:.3f} rad/s, tilted {tilt_deg:.0f} degrees",
            "Leave the robot still and upright. If it is, calibrate the IMU in Unitree's app.",
        )
        beyond = [
            f"{name} at {q:.2f} rad"
            for joint, (name, q, dq) in enumerate(zip(JOINTS, last.q, last.dq, strict=True))
            if not (math.isfinite(q + dq) and GO2.spec.excess_rad(joint, q) <= limits.joint_limit_margin_rad)
        ]
        advice = "Switch the robot off, fold its legs as for starting, and switch it on again."
        yield _judge("joints", not beyond, ", ".join(beyond) or "all within their ranges", advice)

    def _health(self, first: _core.Health, last: _core.RobotState) -> Iterator[Finding]:
        limits = self.settings.controller
        health = last.health
        if not health.reported():
            yield Finding(
                "health",
                self._missing,
                "no battery or temperatures",
                "A real Go2 reports them. Check that this is one.",
            )
            return
        faulty = [
            name
            for name, error, before, after in zip(
                JOINTS, health.motor_errors, first.lost_frames, health.lost_frames, strict=True
            )
            if error or after - before > 12
        ] + ["the motor bus"] * health.motor_timeout
        advice = "Restart the robot. If it stays, see the alarm in Unitree's app."
        yield _judge("motors", not faulty, f"faulty: {', '.join(faulty)}" if faulty else "no errors", advice)
        hottest_c, name = max(zip(health.temperature_c, JOINTS, strict=True))
        advice = f"Let it cool to under {limits.warm_c:g} C, lying down."
        seen = f"{name} is the hottest, at {hottest_c} C"
        yield _judge(
            "temperatures", hottest_c < limits.warm_c, seen, advice, "warning" if hottest_c < limits.hot_c else "failed"
        )
        charged = health.battery_percent > limits.low_battery_percent
        yield _judge("battery", charged, f"{health.battery_percent} %, {health.battery_v:.1f} V", "Charge it.")
        remote = last.remote
        idle = not remote.keys and max(map(abs, (remote.left_x, remote.left_y, remote.right_x))) < 0.1
        yield _judge(
            "remote",
            remote.connected and idle,
            "not connected" if not remote.connected else "connected" if idle else "a key or a stick is held",
            "Switch it on, and leave it at rest. It is your emergency stop: L2+B.",
            "failed" if limits.require_remote else "warning",
        )

    def _lidar(self, heard: _core.Heard, orientation: _core.Quat) -> Iterator[Finding]:
        wanted = self.lineup.walk.spec.needs_map() or self.settings.controller.seen_ground_only
        needed = wanted and not self.settings.hardware.gridmap_topic
        otherwise = self._missing if needed else "warning"
        clouds = heard.clouds
        rate_hz = 1 / max(float(np.median(np.diff([c.stamp_s for c in clouds]))), 1e-3) if len(clouds) > 2 else 0
        yield _judge(
            "lidar rate",
            rate_hz >= _LEAST_CLOUD_HZ,
            f"unreadable: {heard.cloud_error}" if heard.cloud_error else f"{rate_hz:.0f} Hz on {_core.CLOUD_TOPIC}",
            "Switch the lidar on in Unitree's app, and see that it turns. "
            "Without it, use `--policy blind` and the setting `hardware.seen_ground_only: false`.",
            otherwise,
        )
        if not clouds:
            return
        points = np.concatenate([cloud.points()[:, :3] for cloud in clouds])
        chosen = self.settings.hardware.mounting
        floors = {each.name: find_floor(points, each, orientation) for each in _core.Mounting}
        flat = [
            name for name, floor in floors.items() if floor and floor.tilt_deg < _FLAT_DEG and floor.below_base_m > 0
        ]
        floor = floors[chosen]
        yield _judge(
            "lidar mounting",
            chosen in flat,
            f"with mounting {chosen}, "
            + (
                f"the floor tilts {floor.tilt_deg:.1f} degrees, {floor.below_base_m:.2f} m below the base"
                if floor
                else "no floor is seen"
            ),
            f"It is flat with the other. Put `hardware: {{mounting: {flat[0]}}}` in your --config file."
            if flat
            else "Put the robot on an open, level floor, or stand it up with the remote, and clean the lidar.",
            otherwise,
        )

    def _computer(self) -> Iterator[Finding]:
        slack_s = self.settings.hardware.max_lateness_s
        scheduling = (os.sched_getscheduler(0), os.sched_getparam(0))
        realtime = process.try_realtime(self.settings.realtime_priority)
        ticker = _core.Ticker()
        for _ in range(round(1 / _core.STEP_S)):
            ticker.wait()
        times = _core.time_policy_ticks(self.lineup.core(), onnxruntime_library(), 200)
        os.sched_setscheduler(0, *scheduling)
        advice = "Allow it with `ulimit -r 30 -l unlimited` (rtprio and memlock in /etc/security/limits.conf)."
        yield _judge("real-time priority", realtime, "granted" if realtime else "not granted", advice, "warning")
        late_s = ticker.lateness_quantile_s(0.99)
        advice = "Close other programs, and set the CPU governor to performance."
        yield _judge("loop timing", late_s <= slack_s, f"{late_s * 1e3:.2f} ms late at p99", advice)
        delay_s = self.lineup.walk.delay_s
        seen = f"{times.policy_tick_s * 1e3:.2f} ms, of the {delay_s * 1e3:g} ms that the policy allows"
        yield _judge("inference", times.policy_tick_s < max(delay_s, slack_s), seen, advice)

    def examine_log(self, bag: "Bag") -> list[Finding]:
        """It listens to the log's start, as it would have to the robot's, and times the whole."""
        rows = max(int(np.searchsorted(bag.arrivals_s, _LISTEN_S)), 2)
        states = [bag.state(row) for row in range(rows)]
        return [
            *self._timing(bag.arrivals_s.tolist(), _RECORDER, "warning"),
            *self._stream(states, wired=True),
            *self._body(states, must_be_still=False),
            *self._health(states[0].health, states[-1]),
        ]

    def examine(self, dds: _core.DdsSettings, interface: str) -> list[Finding]:
        where = f"interface '{interface}', domain {dds.domain}"
        try:
            listener = _core.Listener(dds)
        except RuntimeError as error:
            advice = "Plug the cable in, bring the interface up, and give it an address on the robot's network."
            advice = advice if interface != LOOPBACK else "Bring the loopback interface up: `ip link set lo up`."
            return [Finding("network", "failed", f"cannot open {where}: {error}", advice)]
        services = Services(dds, self.settings.controller.connect_timeout_s / 4)
        found = any(listener.listen(0.1).states for _ in range(round(_FIND_ROBOT_S / 0.1)))
        if not found or len((heard := listener.listen(_LISTEN_S)).states) < 2:
            advice = (
                "A real Go2 is on domain 0 of its wired interface, and needs --hardware. "
                "`go2 sim` is on domain 1 of 'lo'. See that one is on, and that --interface and --domain name it."
            )
            return [Finding("network", "failed", f"no LowState on {where}", advice), *self._computer()]
        states = heard.states
        return [
            Finding("network", "ok", f"a robot is on {where}"),
            *self._timing(heard.arrivals_s, _BUSY if interface == LOOPBACK else _CABLE),
            *self._stream(states, interface != LOOPBACK),
            *self._ownership(heard, services),
            *self._body(states),
            *self._health(states[0].health, states[-1]),
            *self._lidar(heard, states[-1].orientation),
            *self._computer(),
        ]
