# Every setting, at its default. A file given to --config needs only the keys that it changes.
format: 1

# SCHED_FIFO priority of the controller and the simulator, where the system allows it. 0 is off.
realtime_priority: 20

controller:
  command_timeout_s: 0.5        # halt after this long without a velocity
  heartbeat_timeout_s: null     # require cmd_heartbeat, and halt after this long without it; null requires none
  max_acceleration: 2.0         # m/s^2
  max_yaw_acceleration: 4.0     # rad/s^2
  max_speed: 10                 # m/s on each axis, and twice that in rad/s; the policy's own range also holds
  torque_share: 1               # of each joint's torque limit; lower it for a first walk
  odometry_scale: 1             # on the distance that the legs measure; change it to try an odometry that is wrong

  # Each of these guards ends in an emergency stop.
  state_timeout_s: 0.1          # without a new, sound LowState
  inference_timeout_s: 0.2      # for a result that is already late
  max_tilt_deg: 60
  joint_limit_margin_rad: 0.1   # this far beyond a joint's range ...
  joint_limit_time_s: 0.2       # ... for this long
  torque_time_s: 1.0            # above 90 % of a joint's torque limit

  max_stand_up_tilt_deg: 30     # standing up is refused beyond this
  guardian_timeout_s: 0.06      # the guardian damps the motors once the controller has been silent this long

  # The first of each pair warns. At the second, the robot lies down where the ground allows.
  warm_c: 80
  hot_c: 85
  low_battery_percent: 20
  empty_battery_percent: 10

  remote_timeout_s: 0.3         # a remote that was there and is gone halts the robot
  require_remote: false         # so does one that never was; without it, the robot does not stand up

  # The perception gate, for policies that use the map.
  map_timeout_s: 1.5            # the L1's ordinary outages and latency add up to 1.35 s
  min_map_coverage: 0.25        # of the ground 0.3-0.7 m away, in the direction of travel
  degraded_speed: 0.5           # m/s, while the map is not trusted
  fallback: bundle              # the one that the bundle names, `none`, or a policy's name or folder

  # Where the robot may go. See docs/safety.md.
  ledge_stop: true              # stop short of a drop, a step or a gap that the driving controller cannot take
  max_drop_height_m: null       # a lower limit on drops than the bundle's own
  always_map: false             # make the map for a policy that does not observe it, too; always with --hardware
  seen_ground_only: false       # /cmd_vel never takes the robot onto ground that it has not seen
  blocked_time_s: 1.5           # stop pushing after this long with no headway; null is never
  rescue_policy: blind          # takes over from a policy that runs away; `none`, or a policy's name or folder

  # After a fall, and with damage. See docs/recovery.md.
  auto_get_up: false            # get up and walk on, unasked; never with --hardware
  on_motor_fault: damp          # or limp: walk on without that motor, at degraded_speed
  damage: null                  # what is known, as {FL: no_calf} or {RR_thigh_joint: dead}; null is the parts that sim.damage loses
  limp_policy: limp             # takes over a damaged robot

  pose_kp: 60                   # standing up, standing and lying down
  pose_kd: 2
  damping_kd: 3                 # passive and emergency

  connect_timeout_s: 10         # for the first LowState
  shutdown_timeout_s: 5         # to come to rest and lie down, before damping

# With --hardware and --like-hardware. See docs/real-robot.md.
hardware:
  # The controller has these five too, and the stricter value of each holds.
  max_speed: 0.3
  state_timeout_s: 0.1
  require_remote: true
  ledge_stop: true
  seen_ground_only: true

  odometry_scale: null          # from a walk along a tape; with --hardware it takes the place of the controller's
  max_lateness_s: 0.005         # the doctor's limit for this computer's loop and for LowState, 99 times in 100
  mounting: a                   # of the lidar: a or b. `go2 doctor` says which
  cloud_latency_s: 0.003        # the least time from a cloud's last point to its arrival
  payload_top_m: 0              # how far above the base's origin your payload reaches; the robot stops at what is lower
  pose_topic: null              # a LIO's nav_msgs/Odometry, in place of the core's estimator
  pose_of: base                 # or lidar: whose pose that is
  gridmap_topic: null           # a grid_map_msgs/GridMap, in place of our own mapper
  flight_folder: null           # null is go2/flights in $XDG_STATE_HOME, or in ~/.local/state
  flight_limit_mb: 500

sim:
  engine: mujoco                # or physx, an extra, for lockstep trials of the Go2
  physx_solver: null            # pgs, or tgs as in Isaac Lab; null is pgs
  robot: null                   # your own MJCF, relative to this file; null is the built-in Go2
  training_model: false         # the built-in Go2 as training simplifies it
  fleet: null                   # true draws each seed's robot from the range of real Go2s; null does so with --like-hardware
  motors: measured              # a real Go2's torque-speed curve, joints, sensor steps and assumed heat; or ideal
  joints: {}                    # as {calf: {armature: 0.05}, FL_hip_joint: {viscous_friction: 0.2, dry_friction: 0.3}}
  heading_drift_deg_per_min: null   # of the IMU, to the left; null is an assumed 0.5, or 0 with ideal motors
  start: {x_m: 0, y_m: 0, yaw_deg: 0}   # trials scatter their start about this
  sensor_noise: 1.0             # 1 is about the real robot's noise and bias; 0 is ideal
  damage: {}                    # as {RR: no_leg}, {FR_hip_joint: locked} or {FL_calf_joint: {fault: dead, at_s: 8}}
  state_delay_s: 0
  packet_loss: 0                # the share of LowCmd and of LowState that is lost

  # The fleet draws each of these that is null. Without the fleet, null is no flaw, unless the line says otherwise.
  payload: null                 # a box that collides, as {mass_kg: 3, position_m: [0, 0, 0.1], size_m: [0.2, 0.15, 0.08]}
  payload_kg: null              # a mass that touches nothing, 10 cm above the base's origin; the fleet then adds no box
  motor_strength: null          # the share of the commanded torque; or by leg, as {FL: 0.7}
  encoder_zeros_rad: null       # what the joints read too much, as {thigh: 0.05, FL_calf_joint: -0.03}
  imu_tilt_deg: null            # as {roll: 1, pitch: -2}
  backlash_rad: null
  flex_rad_per_nm: null         # how far a joint gives under the ground's force; null is 0.002, or 0 with ideal motors
  lying_calf_rad: null          # the calves fold to this reading, and start there; null keeps the model's stops
  start_temperature_c: null     # of each motor; null is the air's 32
  command_delay_s: null
  delay_jitter_s: null          # each command is up to this much later still

  # For each of these, null keeps the model's own.
  foot_friction: null           # trials usually take null as 0.8; see docs/simulation.md
  foot_torsion_m: null
  foot_rolling_m: null
  joint_friction_nm: null
  time_step_s: null
  contact_cone: null            # elliptic or pyramidal
  contact_time_s: null          # how soft every contact is, as MuJoCo's solref; 0.02 is usual, and 0.004 nearly rigid

  # For live simulation.
  hung: false                   # in a harness, with the feet off the ground
  battery_percent: 90           # at the start, and after a reset
  swap_battery: true            # for a full one as it gets low, so that a long run goes on
  faults: []                    # with --like-hardware, each as {fault: motor_lost, at_s: 20, duration_s: 5}; no duration is for good

# The L1 emulator. Each seed draws one value from each range.
lidar:
  point_share: [0.5, 1.0]       # of 21,600 points a second
  frame_rate_hz: [10, 16]
  latency_s: [0.04, 0.12]
  dropped_share: [0.01, 0.03]   # of frames
  outage_s: [0.3, 1.0]          # drawn for each outage
  outage_every_s: 10
  range_noise_m: [0.005, 0.015] # standard deviation
  range_m: 20                   # to a white wall; dark or slanted ones are seen less far. The L1 RM has 30
  mounting: a                   # a or b
  tilt_deg: null                # from that mounting, as {pitch: 2}; the fleet draws this and the next
  shift_m: null                 # as [0.01, 0, 0], in the base's frame
  drift_per_m: 0.015            # the most on each axis, on top of the estimator's own drift

  # Faults.
  right_half_invalid: false
  height_offset_m: 0
  frozen_after_m: null          # this far from the start, the same grid goes on being sent as new
  lost_after_m: null            # this far from the start, grids stop; 0 is no map at all
