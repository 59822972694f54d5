"""A fit as the document that `--json` prints, and from which the settings and the report are written."""

from typing import Any

import numpy as np

from go2_deploy.base.arrays import Floats
from go2_deploy.base.provenance import provenance
from go2_deploy.evaluation.identification.fit import Fit
from go2_deploy.evaluation.identification.sweep import Sweep
from go2_deploy.evaluation.identification.twin import DELAY, JOINT_QUANTITIES, joint_values
from go2_deploy.robots.go2.joints import JOINTS, LEG_PARTS

FORMAT = 1
_KEYS = [quantity.key for quantity in JOINT_QUANTITIES]
_POOR_RAD = 0.03
_WORSE_RAD = 0.002
_TRUNK_NOTES = {
    "measured": "The trunk's sway was taken from the IMU.",
    "fixed": "The log has no IMU, and no sway could be seen in its legs, so the trunk was taken to be fixed and level.",
    "swaying": "The log has no IMU, and its legs show that the trunk swayed, so its straps were fitted too.",
}


def _by_joint(twin: Floats) -> dict[str, dict[str, float]]:
    rows = zip(JOINTS, joint_values(twin).tolist(), strict=True)
    return {joint: dict(zip(_KEYS, values, strict=True)) for joint, values in rows}


def _rms_rad(errors_rad: Floats) -> dict[str, float]:
    """By kind of joint, and then by joint."""
    squares = (errors_rad**2).mean(axis=0)
    rms_rad = np.sqrt([*squares.reshape(-1, len(LEG_PARTS)).mean(axis=0), *squares]).round(6)
    return dict(zip((*LEG_PARTS, *JOINTS), rms_rad.tolist(), strict=True))


def _trunk(sweep: Sweep, fit: Fit) -> str:
    if sweep.imu is not None:
        return "measured"
    return "swaying" if fit.sway_fitted else "fixed"


def _delay_note(fit: Fit) -> str:
    armature, viscous, _ = np.median(fit.change_per_delay, axis=0) * 1e-3
    trade = (
        f"Each further millisecond of delay would change a typical joint's viscous friction by {viscous:+.3f} "
        f"N m s/rad and its armature by {armature:+.4f} kg m^2, so keep the delay and the joints' values together."
    )
    if fit.doubts[-1]:
        return (
            "The log cannot tell the delay from viscous friction, so the joints' values stand in for it, and their "
            f"margins assume that there is none. They hold only near the log's gains and speeds. {trade}"
        )
    return f"The delay and viscous friction can stand in for each other. {trade}"


def _warnings(fit: Fit, before_rad: dict[str, float], after_rad: dict[str, float]) -> list[str]:
    warnings = []
    if all(fit.doubts):
        warnings.append("The log determines no value at all. It needs faster and wider motion in its first part.")
    if fit.sway_fitted:
        warnings.append(
            "The trunk was not fixed. Its sway was fitted, so the values are less sure than their margins say, most "
            "of all at the hips. For better ones, clamp the trunk, or record `go2 excite`, which logs the IMU."
        )
    poor = [joint for joint in JOINTS if after_rad[joint] > _POOR_RAD]
    if poor:
        warnings.append(
            f"The twin is still over {1e3 * _POOR_RAD:g} mrad from the log at {', '.join(poor)}. "
            "Check that nothing touched the legs, and that the gains are the log's."
        )
    worse = [joint for joint in JOINTS if after_rad[joint] > before_rad[joint] + _WORSE_RAD]
    if worse:
        warnings.append(f"On the part that was not fitted, the defaults do better at {', '.join(worse)}.")
    return warnings


def summarise(sweep: Sweep, fit: Fit) -> dict[str, Any]:
    before_rad, after_rad = (_rms_rad(each[fit.fitted_rows :]) for each in (fit.before_rad, fit.after_rad))
    speeds_rad_s = np.abs(sweep.speed_rad_s(sweep.time_s))
    peak_rad_s = float(speeds_rad_s.max())
    fitted_peak_rad_s = float(speeds_rad_s[: fit.fitted_rows].max())
    names = [*((joint, key) for joint in JOINTS for key in _KEYS), (None, DELAY.key)]
    notes = [
        f"The joints reach {peak_rad_s:.1f} rad/s, and {fitted_peak_rad_s:.1f} rad/s in the fitted part. "
        "The log says nothing about higher speeds, or about the motors' torque-speed curve.",
        *[_delay_note(fit)] * (not all(fit.doubts)),
        _TRUNK_NOTES[_trunk(sweep, fit)],
        *sweep.notes,
    ]
    return {
        "format": FORMAT,
        "joints": _by_joint(fit.twin),
        DELAY.key: float(fit.twin[-1]),
        "margins": {"joints": _by_joint(fit.margins.round(5)), DELAY.key: round(float(fit.margins[-1]), 5)},
        "undetermined": [
            {"joint": joint, "value": key, "cause": doubt}
            for (joint, key), doubt in zip(names, fit.doubts, strict=True)
            if doubt
        ],
        "trunk": _trunk(sweep, fit),
        "held_out_rms_rad": {"before": before_rad, "after": after_rad},
        "log": {
            "path": str(sweep.source),
            "duration_s": round(sweep.duration_s, 3),
            "fitted_s": round(float(sweep.time_s[fit.fitted_rows]), 3),
            "peak_speed_rad_s": round(peak_rad_s, 2),
        },
        "notes": notes,
        "warnings": _warnings(fit, before_rad, after_rad),
    } | provenance()


def doubts(summary: dict[str, Any]) -> dict[tuple[str | None, str], str]:
    """By joint and key. The delay has no joint."""
    return {(each["joint"], each["value"]): each["cause"] for each in summary["undetermined"]}


def table(summary: dict[str, Any]) -> tuple[list[str], list[list[str]]]:
    """The header, and a row for each joint."""
    doubted = doubts(summary)
    errors_rad = summary["held_out_rms_rad"]

    def cell(joint: str, key: str) -> str:
        value = summary["joints"][joint][key]
        margin = summary["margins"]["joints"][joint][key]
        digits = 4 if key == "armature" else 3
        return "not determined" if (joint, key) in doubted else f"{value:.{digits}f} +- {margin:.{digits}f}"

    header = [f"{quantity.key.replace('_', ' ').capitalize()}, {quantity.unit}" for quantity in JOINT_QUANTITIES]
    return ["Joint", *header, "Before, mrad", "After, mrad"], [
        [joint, *(cell(joint, key) for key in _KEYS), *(f"{1e3 * each[joint]:.1f}" for each in errors_rad.values())]
        for joint in JOINTS
    ]


def headlines(summary: dict[str, Any]) -> list[str]:
    before_rad, after_rad = summary["held_out_rms_rad"].values()
    errors = ", ".join(
        f"from {1e3 * before_rad[part]:.1f} to {1e3 * after_rad[part]:.1f} at the {part}" for part in LEG_PARTS
    )
    delay = f"{1e3 * summary[DELAY.key]:g} +- {1e3 * summary['margins'][DELAY.key]:.1f} ms, in whole steps of 2 ms"
    doubt = doubts(summary).get((None, DELAY.key))
    if doubt:
        delay = f"not determined: {doubt}"
    return [f"The delay is {delay}.", f"On the part that was not fitted, the RMS error in mrad went {errors}."]
