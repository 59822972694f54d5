name: ci
on:
  push: {branches: [main]}
  pull_request:
permissions: {contents: read}

jobs:
  readme:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      # The tests keep DDS in a network namespace of their own, which Ubuntu 24.04 otherwise denies to a user.
      - run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make demo
      - run: make test
      - run: make test-long

  arm:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - run: sudo apt-get update && sudo apt-get install -y doctest-dev g++-aarch64-linux-gnu qemu-user
      - run: make test-arm

  nav2:
    runs-on: ubuntu-24.04
    strategy: {fail-fast: false, matrix: {distro: [humble, jazzy]}}
    container: ros:${{ matrix.distro }}-ros-base
    defaults: {run: {shell: bash}}
    steps:
      - uses: actions/checkout@v4
      # ROS's repository has only its newest packages, which may not load beside the image's older ones.
      - run: apt-get update && DEBIAN_FRONTEND=noninteractive apt-get dist-upgrade -y
      - run: apt-get install -y python3-venv python3-dev "ros-$ROS_DISTRO-navigation2" "ros-$ROS_DISTRO-nav2-bringup"
      - run: |
          # shellcheck source=/dev/null
          source "/opt/ros/$ROS_DISTRO/setup.bash"
          python3 -m venv --system-site-packages .venv
          make install .venv/.test
          PYTEST_DISABLE_PLUGIN_AUTOLOAD=1 GO2_NAV2=1 .venv/bin/pytest -p xdist -p pytest_timeout -s test/test_nav2.py

  compose:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix: {base: ["ros:jazzy-ros-core", "ros:humble-ros-core", "debian:12"]}
    env: {GO2_BASE: "${{ matrix.base }}"}
    defaults: {run: {working-directory: docker}}
    steps:
      - uses: actions/checkout@v4
      - run: docker compose up --build --wait
      - run: docker compose down
      - run: GO2_USER="$(id -u):$(id -g)" docker compose run --rm trial
      - uses: actions/upload-artifact@v4
        if: always()
        with: {name: "report-${{ strategy.job-index }}", path: docker/results}
