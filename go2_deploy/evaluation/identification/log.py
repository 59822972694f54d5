"""Opens a log of either kind."""

from pathlib import Path

from mcap.writer import MCAP0_MAGIC

from go2_deploy.errors import InputError
from go2_deploy.evaluation.identification.csv_log import read_csv
from go2_deploy.evaluation.identification.recorded_log import read_recording
from go2_deploy.evaluation.identification.sweep import Sweep
from go2_deploy.recording.bag import is_bag

_KP_RANGE = (1.0, 200.0)
_KD_RANGE = (0.0, 10.0)


def _is_recording(path: Path) -> bool:
    """Ours, or a rosbag."""
    try:
        if path.is_dir() and any(each.suffix in (".mcap", ".db3") for each in path.iterdir()):
            return True
        with path.open("rb") as file:
            return path.suffix == ".mcap" or file.read(len(MCAP0_MAGIC)) == MCAP0_MAGIC or is_bag(path)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None


def _gain(path: Path, flag: str, gain: float | None, valid: tuple[float, float], unit: str) -> float:
    if gain is None:
        raise InputError(f"{path}: {flag} is missing. A CSV does not hold the motors' gains, so give --kp and --kd.")
    if not valid[0] <= gain <= valid[1]:
        raise InputError(f"{flag} {gain:g}: expected {valid[0]:g} to {valid[1]:g} {unit}")
    return gain


def read_log(path: Path, kp: float | None, kd: float | None) -> Sweep:
    if not _is_recording(path):
        return read_csv(
            path, _gain(path, "--kp", kp, _KP_RANGE, "N m/rad"), _gain(path, "--kd", kd, _KD_RANGE, "N m s/rad")
        )
    if kp is not None or kd is not None:
        raise InputError(f"{path}: a recording holds its own gains, so leave out --kp and --kd")
    return read_recording(path)
