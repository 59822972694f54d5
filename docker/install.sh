#!/usr/bin/env bash
# Installs the checkout into the environment /opt/go2, as root on a Debian or Ubuntu base.
# `install.sh runtime` adds only the system packages that running it needs, and the user go2.
set -euo pipefail
packages=(python3 python3-venv)
if [ -n "${ROS_DISTRO:-}" ]; then
  # ros-core lacks these. Without tf2_msgs, /tf would go by another DDS than ROS's, and miss ROS's profile.
  packages+=("ros-$ROS_DISTRO-tf2-msgs" "ros-$ROS_DISTRO-std-srvs" "ros-$ROS_DISTRO-diagnostic-msgs")
  [ "$(uname -m)" = x86_64 ] || packages+=("ros-$ROS_DISTRO-cyclonedds")
elif [ "$(uname -m)" != x86_64 ]; then
  packages+=(cyclonedds-dev)
fi
[ "${1:-}" = runtime ] || packages+=(g++ make python3-dev)
apt-get update -qq
DEBIAN_FRONTEND=noninteractive apt-get install -y -qq --no-install-recommends "${packages[@]}"
rm -rf /var/lib/apt/lists/*
if [ "${1:-}" = runtime ]; then
  if taken=$(id --name --user 1000 2>/dev/null); then userdel "$taken"; fi # Ubuntu 24.04 has one
  exec useradd --create-home --uid 1000 go2
fi

cd "$(dirname "$0")/.."
# ROS's own Python dependencies are system packages. Ours, at the locked versions, come before them.
"${PYTHON:-python3}" -m venv --system-site-packages /opt/go2
/opt/go2/bin/python -m pip install --no-cache-dir --quiet --upgrade pip
/opt/go2/bin/python -m pip install --no-cache-dir --quiet --ignore-installed -c requirements/lock.txt .
/opt/go2/bin/go2 trial --scene kerb --runs 1
