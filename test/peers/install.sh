#!/usr/bin/env bash
# Makes an environment with Unitree's stock Python SDK, on the robot's own Cyclone DDS 0.10.
# Beyond Python 3.10 that has no wheel, and builds against Debian's cyclonedds-dev and cyclonedds-tools.
set -euo pipefail
"${PYTHON:-python3}" -m venv "$1"
home=$(realpath "$1")/cyclonedds
mkdir -p "$home"
ln -sfn /usr/include "$home/include"
ln -sfn /usr/bin "$home/bin"
ln -sfn "/usr/lib/$(g++ -dumpmachine)" "$home/lib"
CYCLONEDDS_HOME=$home "$1/bin/python" -m pip --disable-pip-version-check install --quiet \
  -r "$(dirname "$0")/../../requirements/sdk2-peer.txt"
