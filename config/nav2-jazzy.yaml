# Nav2 on Jazzy and later, for a Go2. nav2.yaml is the same for Humble. See docs/nav2.md.
# From Kilted on, Nav2 sends TwistStamped by default. Each node that handles velocities is told to keep to Twist.
map_server:
  ros__parameters:
    yaml_filename: ""

amcl:
  ros__parameters:
    base_frame_id: base_footprint
    scan_topic: scan_far
    robot_model_type: nav2_amcl::OmniMotionModel
    alpha1: 0.02                      # leg odometry is good to a few per cent
    alpha2: 0.02
    alpha3: 0.02
    alpha4: 0.02
    alpha5: 0.02
    max_beams: 180
    laser_max_range: 30.0
    sigma_hit: 0.12
    transform_tolerance: 3.0          # longer than the lidar's outages, or map -> odom runs out
    update_min_d: 0.15
    update_min_a: 0.15
    set_initial_pose: true            # at the map's origin; RViz or initial_pose.x gives another

bt_navigator:
  ros__parameters:
    global_frame: map
    robot_base_frame: base_footprint
    odom_topic: odom
    bt_loop_duration: 50              # ms; the default of 10 only costs processor time
    default_server_timeout: 1000      # ms; at the default of 20, a busy computer fails goals

controller_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    controller_frequency: 20.0
    failure_tolerance: 1.0            # in s; a person who passes blocks the way for a moment
    min_x_velocity_threshold: 0.03    # the gait sways the odometry this much
    min_y_velocity_threshold: 0.03
    min_theta_velocity_threshold: 0.05
    progress_checker_plugins: [progress_checker]
    goal_checker_plugins: [goal_checker]
    controller_plugins: [FollowPath, AmongPeople, Stairs]
    progress_checker:
      plugin: nav2_controller::SimpleProgressChecker
      required_movement_radius: 0.3
      movement_time_allowance: 15.0
    goal_checker:
      plugin: nav2_controller::SimpleGoalChecker
      xy_goal_tolerance: 0.2
      yaw_goal_tolerance: 0.2
    # It turns before it walks, and never backs up, so the lidar always faces the way ahead.
    FollowPath:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.5
      lookahead_dist: 0.5
      use_rotate_to_heading: true
      rotate_to_heading_angular_vel: 0.8
      max_angular_accel: 4.0
      min_approach_linear_velocity: 0.1
      allow_reversing: false
      stateful: false                 # or it can stop for good just short of the goal
      transform_tolerance: 0.2
    # The next two are for examples/floors. This one also steps sideways and back, out of a person's way.
    AmongPeople:
      plugin: nav2_mppi_controller::MPPIController
      motion_model: Omni
      batch_size: 400
      time_steps: 48
      model_dt: 0.05
      vx_max: 0.5
      vx_min: -0.25
      vy_max: 0.25
      wz_max: 1.0
      vx_std: 0.25
      vy_std: 0.2
      wz_std: 0.5
      regenerate_noises: true
      transform_tolerance: 0.2
      critics: [ConstraintCritic, CostCritic, GoalCritic, GoalAngleCritic, PathFollowCritic, PathAngleCritic, PreferForwardCritic]
      CostCritic: {consider_footprint: true, cost_weight: 5.0, near_goal_distance: 0.5}
      GoalCritic: {threshold_to_consider: 1.0}
      PathFollowCritic: {cost_weight: 8.0, threshold_to_consider: 1.0}
      PathAngleCritic: {cost_weight: 4.0, max_angle_to_furthest: 0.4}   # the lidar sees best ahead
    # For a path between floors. The robot stops for a person by itself.
    Stairs:
      plugin: nav2_regulated_pure_pursuit_controller::RegulatedPurePursuitController
      desired_linear_vel: 0.4
      lookahead_dist: 0.5
      rotate_to_heading_angular_vel: 0.8
      max_angular_accel: 4.0
      min_approach_linear_velocity: 0.1
      use_collision_detection: false  # the costmap is flat, and has the marks of both floors
      use_cost_regulated_linear_velocity_scaling: false
      max_robot_pose_search_dist: 100.0   # so that it can take the path up again in the middle
      stateful: false
      transform_tolerance: 0.2

local_costmap:
  local_costmap:
    ros__parameters:
      global_frame: odom
      robot_base_frame: base_footprint  # it is level; on stairs, base_link would see the path askew
      update_frequency: 10.0
      publish_frequency: 2.0
      rolling_window: true
      width: 4
      height: 4
      resolution: 0.05
      # Wider than the robot at its flanks, where the lidar loses a person who comes nearer.
      footprint: "[[0.36, 0.19], [0.2, 0.27], [-0.2, 0.27], [-0.38, 0.19], [-0.38, -0.19], [-0.2, -0.27], [0.2, -0.27], [0.36, -0.19]]"
      plugins: [obstacle_layer, inflation_layer]
      obstacle_layer:
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -100.0   # the scan climbs with the robot, and has judged heights itself
        max_obstacle_height: 100.0
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -100.0
          max_obstacle_height: 100.0
          obstacle_max_range: 1.45    # any farther, and the ends of clear beams are marked
          raytrace_max_range: 1.6
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.8
        cost_scaling_factor: 3.0

global_costmap:
  global_costmap:
    ros__parameters:
      global_frame: map
      robot_base_frame: base_footprint
      update_frequency: 5.0
      publish_frequency: 1.0
      resolution: 0.05
      robot_radius: 0.25              # it needs more room than its width, to pass a person
      plugins: [static_layer, obstacle_layer, inflation_layer]
      static_layer:
        plugin: nav2_costmap_2d::StaticLayer
        map_subscribe_transient_local: true
      obstacle_layer:                 # so that it plans around a person who stands in the way
        plugin: nav2_costmap_2d::ObstacleLayer
        min_obstacle_height: -100.0   # the scan climbs with the robot, and has judged heights itself
        max_obstacle_height: 100.0
        observation_sources: scan
        scan:
          topic: /scan
          data_type: LaserScan
          marking: true
          clearing: true
          inf_is_valid: true
          min_obstacle_height: -100.0
          max_obstacle_height: 100.0
          obstacle_max_range: 1.45    # any farther, and the ends of clear beams are marked
          raytrace_max_range: 1.6
      inflation_layer:
        plugin: nav2_costmap_2d::InflationLayer
        inflation_radius: 0.7
        cost_scaling_factor: 2.0

planner_server:
  ros__parameters:
    planner_plugins: [GridBased]
    GridBased:
      plugin: nav2_navfn_planner::NavfnPlanner
      tolerance: 0.3

behavior_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    local_frame: odom
    global_frame: map
    robot_base_frame: base_footprint
    max_rotational_vel: 0.8
    min_rotational_vel: 0.3
    rotational_acc_lim: 4.0

velocity_smoother:
  ros__parameters:
    enable_stamped_cmd_vel: false
    smoothing_frequency: 20.0
    scale_velocities: true
    max_velocity: [0.8, 0.4, 1.0]
    min_velocity: [-0.4, -0.4, -1.0]
    max_accel: [2.0, 2.0, 4.0]
    max_decel: [-2.0, -2.0, -4.0]
    velocity_timeout: 0.5

# Jazzy's launch files start these two as well, and neither starts without settings.
collision_monitor:
  ros__parameters:
    enable_stamped_cmd_vel: false
    base_frame_id: base_footprint
    cmd_vel_in_topic: cmd_vel_smoothed
    cmd_vel_out_topic: cmd_vel
    base_shift_correction: false      # on a busy computer, it stops the robot to wait for tf
    source_timeout: 0.4               # it stands still through the lidar's outages
    polygons: [ahead, approach]
    # The scan shows a walking person late, so the robot slows for anything ahead of it.
    ahead:
      type: polygon
      action_type: limit
      points: "[[0.0, 0.5], [0.7, 0.9], [1.5, 0.5], [1.5, -0.5], [0.7, -0.9], [0.0, -0.5]]"
      linear_limit: 0.28
      angular_limit: 1.0
      min_points: 4
    approach:
      type: polygon
      action_type: approach
      # Only the trunk. With anything inside it, the robot could not even move away.
      points: "[[0.3, 0.12], [0.3, -0.12], [-0.3, -0.12], [-0.3, 0.12]]"
      time_before_collision: 0.8
      min_points: 4
    observation_sources: [scan]
    scan:
      type: scan
      topic: scan

docking_server:
  ros__parameters:
    enable_stamped_cmd_vel: false
    dock_plugins: [dock]
    dock:
      plugin: opennav_docking::SimpleChargingDock

following_server:
  ros__parameters:
    enable_stamped_cmd_vel: false

/**:
  ros__parameters:
    bond_heartbeat_period: 1.0        # in s; every node hears every other's, which at the default of 0.1 is a heavy load
