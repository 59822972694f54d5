# `docker compose up` gives a simulated robot that stands and waits for /cmd_vel.
# `docker compose run --rm trial` runs a live suite. See docs/ros.md#docker.
# No container engine has run this file. test/test_image.py runs its services under bubblewrap, on plain Debian.
name: go2

x-go2: &go2
  image: go2_deploy
  pull_policy: never
  init: true
  ulimits: {rtprio: 30, memlock: -1}
  environment:
    ROS_DOMAIN_ID: ${ROS_DOMAIN_ID:-0}
  volumes:
    - {type: bind, source: "${GO2_FILES:-.}", target: /files, read_only: true}

x-build: &build
  context: ..
  dockerfile: docker/Dockerfile
  args: {BASE: "${GO2_BASE:-ros:jazzy-ros-core}"}

x-health: &health
  interval: 30s
  timeout: 20s
  start_period: 60s

# One network namespace, the simulator's, so that everything stays on its loopback.
x-joined: &joined
  <<: *go2
  network_mode: service:sim

services:
  sim:
    <<: *go2
    build: *build
    network_mode: ${GO2_NETWORK:-none}
    command: [go2, sim, "--scene=${GO2_SCENE:-building}"]
    healthcheck: {<<: *health, test: [CMD, go2, health, sim]}

  guardian:
    <<: *joined
    command: [go2, guardian]
    restart: on-failure
    depends_on: {sim: {condition: service_healthy}}
    healthcheck: {<<: *health, test: [CMD, go2, health, guardian]}

  map:
    <<: *joined
    command: [go2, map, "--scene=${GO2_SCENE:-building}"]
    restart: on-failure
    depends_on: {sim: {condition: service_healthy}}
    healthcheck: {<<: *health, test: [CMD, go2, health, map]}

  # It stops before those that it depends on, and so has its map and its guardian while it lays the robot down.
  controller:
    <<: *joined
    command: [go2, controller, --stand, "--policy=${GO2_POLICY:-student}"]
    stop_grace_period: 15s
    depends_on: [guardian, map]
    healthcheck: {<<: *health, test: [CMD, go2, health, controller]}

  bridge:
    <<: *joined
    command: [go2, bridge, "--scene=${GO2_SCENE:-building}"]
    restart: on-failure
    depends_on: [controller]
    healthcheck: {<<: *health, test: [CMD, /ros_entrypoint.sh, go2, health, bridge]}

  # The page can drive the robot, so it listens only on loopback. A browser reaches it with GO2_NETWORK=host.
  viewer:
    <<: *joined
    command: [go2, view, "--scene=${GO2_SCENE:-building}", "--policy=${GO2_POLICY:-student}"]
    restart: on-failure
    depends_on: [controller]

  trial:
    <<: *go2
    build: *build
    profiles: [trial]
    network_mode: none
    user: ${GO2_USER:-1000:1000}
    # GO2_USER may have no home in the image.
    environment: &homeless {ROS_HOME: /tmp/ros, XDG_CACHE_HOME: /tmp/cache}
    working_dir: /out
    command: [go2, suite, "${GO2_SUITE:-main}", --live, "--policy=${GO2_POLICY:-student}", "--runs=${GO2_RUNS:-1}"]
    volumes: &with-results
      - {type: bind, source: "${GO2_FILES:-.}", target: /files, read_only: true}
      - {type: bind, source: "${GO2_OUT:-.}", target: /out}

  # Only by name, on the host's network. See docs/hardware.md.
  robot:
    <<: *go2
    build: *build
    profiles: [hardware]
    network_mode: host
    stdin_open: true
    tty: true
    user: ${GO2_USER:-1000:1000}
    environment: {<<: *homeless, ROS_DOMAIN_ID: "${ROS_DOMAIN_ID:-42}", XDG_STATE_HOME: /out/results}
    volumes: *with-results
    stop_grace_period: 15s
    command: [go2, up, --hardware, "--interface=${GO2_INTERFACE:-}", "--policy=${GO2_POLICY:-student}"]
