#!/usr/bin/env bash
# Installs the checkout into the environment /opt/go2, as root on a Debian or Ubuntu base.
# `install.sh runtime` adds only the system packages that running it needs.
set -euo pipefail
packages=(python3 python3-venv)
[ "${1:-}" = runtime ] || packages+=(g++ make python3-dev)
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
rm -rf /var/lib/apt/lists/*
[ "${1:-}" != runtime ] || exit 0

cd "$(dirname "$0")/.."
# ROS's own Python dependencies are system packages. Ours, at the locked versions, come before them.
"${PYTHON:-python3}" -m venv --system-site-packages /opt/go2
/opt/go2/bin/python -m pip install --no-cache-dir --quiet --upgrade pip
/opt/go2/bin/python -m pip install --no-cache-dir --quiet --ignore-installed -c requirements/lock.txt .
/opt/go2/bin/go2 trial --scene kerb --runs 1
