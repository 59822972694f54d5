# Three rooms on the ground, and stairs to a fourth that is 0.6 m up. It measures 12 m by 9 m.
format: 1
rooms:
  - {x_m: [-2, 3], y_m: [-2, 2.5]}                 # the lobby, where the robot starts
  - {x_m: [-2, 3], y_m: [2.5, 7]}                  # a meeting room
  - {x_m: [3, 10], y_m: [-2, 7]}                   # the hall, which has the next in its corner
  - {x_m: [6.5, 10], y_m: [3.5, 7], floor_m: 0.6}
walls:
  - {from_m: [7.45, 0.9], to_m: [7.45, 3.5]}       # on both sides of the stairs
  - {from_m: [8.95, 0.9], to_m: [8.95, 3.5]}
  - {from_m: [8.9, 0.95], to_m: [10, 0.95]}
  - {from_m: [-2, 5.2], to_m: [-0.2, 7]}           # across a corner of the meeting room
  - {from_m: [-1.7, -2], to_m: [-1.7, -0.6], thickness_m: 0.6, height_m: 1.8}   # a cupboard
  - {from_m: [4.8, 2], to_m: [5.2, 2], thickness_m: 0.4}                        # a pillar
doors:
  - {at_m: [3, 0]}
  - {at_m: [0, 2.5]}
  - {at_m: [3, 5.5]}
  - {at_m: [8.2, 3.5], width_m: 1.4}
rows:
  - from_m: [8.2, 1.2]
    heading_deg: 90
    width_m: 1.4
    segments:
      - {type: stairs, steps: 4, rise_m: 0.15, tread_m: 0.3}
      - {type: flat, length_m: 1.4}
waypoints_m: [[8.2, 0]]
goal_m: [8.2, 5.3]
