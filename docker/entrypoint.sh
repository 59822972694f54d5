#!/usr/bin/env bash
# Runs a command with the base's ROS 2 sourced. A plain base has none, and its wheels need no sourcing.
set -e
if [ -n "${ROS_DISTRO:-}" ]; then
  # shellcheck source=/dev/null
  source "/opt/ros/$ROS_DISTRO/setup.bash" --
fi
exec "$@"
