# Every setting, at its default. This list is not read: copy the keys that you change to a file for --config.
format: 1
realtime_priority: 20               # The SCHED_FIFO priority of the controller and the simulator, where the system allows it. 0 is off.

# How the robot follows commands, and when it stops. See docs/safety.md.
controller:
  command_timeout_s: 0.5            # The robot halts after this long without a velocity.
  heartbeat_timeout_s: null         # It halts after this long without cmd_heartbeat. With null, none is required.
  max_acceleration: 2.0             # In m/s^2.
  max_yaw_acceleration: 4.0         # In rad/s^2.
  max_speed: 10.0                   # In m/s on each axis, and twice that in rad/s. The policy's own range also holds.
  torque_share: 1.0                 # Of each joint's torque limit. Lower it for a first walk.
  odometry_scale: 1.0               # On the distance that the legs measure. Change it to try an odometry that is wrong.
  state_timeout_s: 0.1              # An emergency stop follows this long without a sound LowState. A policy walks safely through a shorter gap.
  guardian_timeout_s: 0.06          # The guardian damps the motors once the controller has been silent for this long.
  inference_timeout_s: 0.2          # An emergency stop follows a policy's result that is this late.
  max_tilt_deg: 60.0                # An emergency stop follows a greater tilt.
  max_stand_up_tilt_deg: 30.0       # Standing up is refused at a greater tilt.
  joint_limit_margin_rad: 0.1       # An emergency stop follows if a joint is this far beyond its range.
  joint_limit_time_s: 0.2           # It must stay there for this long.
  torque_time_s: 1.0                # An emergency stop follows this long above 90 % of a joint's torque limit.
  warm_c: 80.0                      # A motor at this temperature is warned of. A healthy robot's have been seen at 78.
  hot_c: 85.0                       # At this one, the robot lies down where the ground allows.
  low_battery_percent: 20.0         # This charge is warned of.
  empty_battery_percent: 10.0       # At this one, the robot lies down where the ground allows.
  remote_timeout_s: 0.3             # The robot halts when its remote has been gone for this long.
  require_remote: false             # Without a remote, the robot does not stand up.
  map_timeout_s: 1.5                # An older map is not trusted. The L1's ordinary outages and latency add up to 1.35 s.
  min_map_coverage: 0.25            # Nor is one that shows less of the ground from 0.3 to 0.7 m away, in the direction of travel.
  degraded_speed: 0.5               # The limit in m/s while the map is not trusted.
  ledge_stop: true                  # The robot stops short of a drop, a step or a gap that the driving controller cannot take.
  always_map: false                 # The map is made even for a policy that does not observe it. With --hardware, it always is.
  seen_ground_only: false           # /cmd_vel never takes the robot onto ground that it has not seen.
  max_drop_height_m: null           # A lower limit on drops than the bundle's own.
  blocked_time_s: 1.5               # The robot stops pushing after this long with no headway. With null, it never does.
  rescue_policy: blind              # It takes over from a policy that runs away. Give a name, a folder, or `none`.
  pose_kp: 60.0                     # The stiffness for standing up, standing and lying down.
  pose_kd: 2.0                      # The damping for the same.
  damping_kd: 3.0                   # The damping while passive, and in an emergency stop.
  fallback: bundle                  # It drives while the map is not trusted. Give a name, a folder, `none`, or `bundle` for the bundle's choice.
  auto_get_up: false                # After a fall, the robot gets up and walks on, unasked. With --hardware, it never does.
  on_motor_fault: damp              # With `limp`, the robot walks on without that motor, at degraded_speed.
  damage: null                      # What is known, as {FL: no_calf} or {RR_thigh_joint: dead}. With null, it is what sim.damage loses.
  limp_policy: limp                 # It takes over a damaged robot.
  connect_timeout_s: 10.0           # How long to wait for the first LowState.
  shutdown_timeout_s: 5.0           # How long the robot has to come to rest and lie down, before its motors are damped.

# With --hardware and --like-hardware. Where `controller` has the same key, the stricter value holds.
hardware:
  max_speed: 0.3
  state_timeout_s: 0.1
  require_remote: true
  ledge_stop: true
  seen_ground_only: true
  odometry_scale: null              # From a walk along a tape. It takes the place of the controller's.
  max_lateness_s: 0.005             # The doctor's limit for this computer's loop and for LowState, 99 times in 100.
  mounting: a                       # Of the lidar: a or b. `go2 doctor` says which.
  cloud_latency_s: 0.003            # The least time from a cloud's last point to its arrival.
  payload_top_m: 0.0                # How far above the base's origin your payload reaches. The robot stops at what hangs lower.
  pose_topic: null                  # A lidar odometry's nav_msgs/Odometry, in place of the controller's own estimate.
  pose_of: base                     # Whose pose that is: base or lidar.
  gridmap_topic: null               # A grid_map_msgs/GridMap, in place of our own mapper.
  flight_folder: null               # For the flight recorder. With null, it is go2/flights in $XDG_STATE_HOME, or in ~/.local/state.
  flight_limit_mb: 500.0            # The most that the folder holds.

# The simulated robot. The fleet draws each flaw that is null. Without the fleet, null is no flaw.
sim:
  engine: mujoco                    # Or physx, an extra, for lockstep trials of the Go2.
  physx_solver: null                # Either pgs, which null means too, or tgs as in Isaac Lab.
  robot: null                       # Your own MJCF, relative to this file. With null, it is the built-in one.
  training_model: false             # The built-in Go2, as training simplifies it.
  fleet: null                       # Each seed's robot is drawn from the range of real Go2s. With null, it is under --like-hardware.
  motors: measured                  # A real Go2's torque-speed curve, joints, sensor steps and assumed heat, or else `ideal`.
  joints: {}                        # As {calf: {armature: 0.05}, FL_hip_joint: {viscous_friction: 0.2, dry_friction: 0.3}}.
  heading_drift_deg_per_min: null   # Of the IMU, to the left. With null, it is an assumed 0.5, or 0 with ideal motors.
  start: {x_m: 0.0, y_m: 0.0, yaw_deg: 0.0}  # Trials scatter their start about this.
  sensor_noise: 1.0                 # 1 is about the real robot's noise and bias, and 0 is ideal.
  payload: null                     # A box that collides, as {mass_kg: 3, position_m: [0, 0, 0.1], size_m: [0.2, 0.15, 0.08]}.
  payload_kg: null                  # A mass that touches nothing, 10 cm above the base's origin. The fleet then adds no box.
  motor_strength: null              # The share of the commanded torque, for all or by leg, as {FL: 0.7}.
  encoder_zeros_rad: null           # What the joints read too much, as {thigh: 0.05, FL_calf_joint: -0.03}.
  imu_tilt_deg: null                # As {roll: 1, pitch: -2}.
  backlash_rad: null                # The play in each gear.
  flex_rad_per_nm: null             # How far a joint gives under the ground's force. With null, it is 0.002, or 0 with ideal motors.
  lying_calf_rad: null              # The calves fold to this reading, and start there. With null, the model keeps its stops.
  start_temperature_c: null         # Of each motor. With null, it is the air's 32.
  command_delay_s: null             # The latency of LowCmd.
  delay_jitter_s: null              # Each command is up to this much later still.
  state_delay_s: 0.0                # The latency of LowState.
  packet_loss: 0.0                  # The share of LowCmd and of LowState that is lost.
  foot_friction: null               # Here and in the next six, null keeps the model's own. Trials usually take this one as 0.8.
  foot_torsion_m: null
  foot_rolling_m: null
  joint_friction_nm: null
  time_step_s: null
  contact_cone: null                # Either elliptic or pyramidal.
  contact_time_s: null              # How soft every contact is, as MuJoCo's solref. 0.02 is usual, and 0.004 nearly rigid.
  damage: {}                        # As {RR: no_leg}, {FR_hip_joint: locked} or {FL_calf_joint: {fault: dead, at_s: 8}}.
  hung: false                       # The live robot hangs in a harness, with its feet off the ground.
  battery_percent: 90.0             # Its charge at the start, and after a reset.
  swap_battery: true                # A low battery is swapped for a full one, so that a long run goes on.
  faults: []                        # With --like-hardware, each as {fault: motor_lost, at_s: 20, duration_s: 5}. One with no duration lasts.

# The L1 emulator. Each seed draws one value from each range. The last four keys are faults.
lidar:
  point_share: [0.5, 1.0]           # Of 21,600 points a second.
  frame_rate_hz: [10.0, 16.0]
  latency_s: [0.04, 0.12]
  dropped_share: [0.01, 0.03]       # Of the frames.
  outage_s: [0.3, 1.0]              # It is drawn for each outage.
  outage_every_s: 10.0
  range_noise_m: [0.005, 0.015]     # The standard deviation.
  range_m: 20.0                     # To a white wall. Dark or slanted ones are seen less far. The L1 RM has 30.
  mounting: a                       # Either a or b.
  tilt_deg: null                    # From that mounting, as {pitch: 2}. The fleet draws this and the next.
  shift_m: null                     # As [0.01, 0, 0], in the base's frame.
  drift_per_m: 0.015                # The most on each axis, on top of the estimator's own drift.
  right_half_invalid: false
  height_offset_m: 0.0
  frozen_after_m: null              # This far from the start, the same grid goes on being sent as new.
  lost_after_m: null                # This far from the start, grids stop. With 0, there is no map at all.
