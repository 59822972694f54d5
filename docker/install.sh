#!/usr/bin/env bash
# Adds the system packages that the image needs at run time, and the user go2, to a Debian or Ubuntu base.
set -euo pipefail
export DEBIAN_FRONTEND=noninteractive
packages=(python3 python3-venv)
if [ -n "${ROS_DISTRO:-}" ]; then
  # ros-core lacks these. Without tf2_msgs, /tf would go by another DDS than ROS's.
  packages+=("ros-$ROS_DISTRO-tf2-msgs" "ros-$ROS_DISTRO-std-srvs" "ros-$ROS_DISTRO-diagnostic-msgs")
  [ "$(uname -m)" = x86_64 ] || packages+=("ros-$ROS_DISTRO-cyclonedds")
elif [ "$(uname -m)" != x86_64 ]; then
  echo "rclpy has no wheels for $(uname -m), so the base must be a ROS 2 image, such as ros:jazzy-ros-core." >&2
  exit 1
fi
apt-get update -qq
# ROS's repository has only its newest packages, which may not load beside the base's older ones.
apt-get dist-upgrade -y -qq --no-install-recommends
apt-get install -y -qq --no-install-recommends "${packages[@]}"
rm -rf /var/lib/apt/lists/*
if taken=$(id --name --user 1000 2>/dev/null); then userdel "$taken"; fi # Ubuntu 24.04 has one
useradd --create-home --uid 1000 go2
