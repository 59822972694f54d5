"""Reads the sweep from a recording of `go2 excite`, or from a rosbag of a hung robot."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from go2_deploy.base.arrays import Floats, Indices
from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification.sweep import SHORTEST_S, Sweep, check
from go2_deploy.recording import signals
from go2_deploy.recording.bag import is_bag

MAX_BYTES = 100_000_000
_USED = ("joint_pos", "joint_target", "joint_target_vel", "joint_feedforward", "kp", "kd", "gyro", "accelerometer")
_GRAVITY_M_S2 = (7.0, 13.0)


def read_columns(path: Path) -> dict[str, NDArray[Any]]:
    """With a row for each step that received a LowState. A row's command was sent just after its state was read."""
    run = signals.read_recording(path)
    heard = np.isin(run["time_s"], run.samples("joint_pos")[0])
    return {name: run[name][heard] for name in ("time_s", "tick_ms", "mode", "footing", *_USED) if name in run}


def _sweep_rows(path: Path, modes: NDArray[np.str_]) -> Indices:
    rows = np.flatnonzero(modes == "exciting")
    if not len(rows):
        raise InputError(
            f"{path}: it has no sweep. The robot's modes were: {', '.join(dict.fromkeys(modes))}. The ground's forces "
            "hide the joints' own, so hang the robot and record `go2 excite --hardware --out FILE`."
        )
    breaks = int((np.diff(rows) > 1).sum())
    if breaks:
        raise InputError(f"{path}: it has {breaks + 1} sweeps, with gaps between them. Record one sweep to a file.")
    return rows


def _driven_rows(path: Path, columns: dict[str, NDArray[Any]]) -> Indices:
    """Of a rosbag, which has no modes: the longest stretch in which every joint is servoed and none bears weight."""
    if "kp" not in columns:
        raise InputError(f"{path}: it has no /lowcmd, and a fit needs what the motors were told. Record both topics.")
    swept = (columns["kp"] > 0).all(axis=1) & (columns["footing"] == "lifted")
    stretches = np.flatnonzero(np.diff(swept, prepend=False, append=False)).reshape(-1, 2)
    first, end = max(stretches.tolist(), key=lambda stretch: stretch[1] - stretch[0], default=(0, 0))
    if columns["time_s"][end - 1] - columns["time_s"][first] < SHORTEST_S or first == end:
        raise InputError(
            f"{path}: it has no {SHORTEST_S:g} s in which the legs are driven and off the ground. The ground's forces "
            "hide the joints' own, so hang the robot, and record while its joints sweep."
        )
    return np.arange(first, end)


def _clock_s(columns: dict[str, NDArray[Any]]) -> Floats:
    """The robot's own if it runs, since that says when a state was measured and not when it arrived."""
    if "tick_ms" not in columns or not np.ptp(ticks_ms := columns["tick_ms"].astype(np.int64)):
        return columns["time_s"] - columns["time_s"][0]
    return (ticks_ms - ticks_ms[0]).astype(np.int32) / 1e3  # it wraps at 32 bits


def read_recording(path: Path) -> Sweep:
    if path.stat().st_size > MAX_BYTES and not is_bag(path):  # a bag may hold clouds too, and has its own limit
        raise InputError(f"{path}: larger than the limit of {MAX_BYTES:,} bytes")
    columns = read_columns(path)
    rows = _sweep_rows(path, columns["mode"]) if "mode" in columns else _driven_rows(path, columns)
    columns = {name: column[rows] for name, column in columns.items()}
    time_s = _clock_s(columns)
    # Where a state arrived twice, the later command is the one that held.
    kept = np.diff(time_s, append=np.inf) != 0
    time_s = time_s[kept]
    used = {name: columns[name][kept].astype(float) for name in _USED}

    def place(row: int) -> str:
        return f"{path}, {time_s[row]:.3f} s into the sweep"

    for name, column in used.items():
        for row, _ in np.argwhere(~np.isfinite(column))[:1]:
            raise InputError(f"{place(row)}: {name} is not a finite number")
    felt_m_s2 = np.linalg.norm(used["accelerometer"].mean(axis=0))
    if not _GRAVITY_M_S2[0] < felt_m_s2 < _GRAVITY_M_S2[1]:
        raise InputError(f"{path}: the accelerometer reads {felt_m_s2:.1f} m/s^2 on average, which is not gravity")
    kp = used["kp"]
    kd = used["kd"]
    drive_nm = kp * used["joint_target"] + kd * used["joint_target_vel"] + used["joint_feedforward"]
    sweep = Sweep(path, time_s, used["joint_pos"], kp, kd, drive_nm, np.hstack([used["gyro"], used["accelerometer"]]))
    check(sweep, place)
    return sweep
