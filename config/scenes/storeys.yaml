# Three storeys, 3.06 m apart. Each has a hall and two rooms, and a switchback joins the halls. It measures 11 m by 8 m.
format: 1
rooms:
  - {x_m: [-2, 8.59], y_m: [-0.7, 2.1], height_m: 2.86}   # the hall, where the robot starts
  - {x_m: [-2, 3], y_m: [2.1, 7], height_m: 2.86}
  - {x_m: [3, 8.59], y_m: [2.1, 7], height_m: 2.86}
  - {x_m: [-2, 8.59], y_m: [-0.7, 2.1], height_m: 2.86, floor_m: 3.06}
  - {x_m: [-2, 1.5], y_m: [2.1, 7], height_m: 2.86, floor_m: 3.06}
  - {x_m: [1.5, 8.59], y_m: [2.1, 7], height_m: 2.86, floor_m: 3.06}
  - {x_m: [-2, 8.59], y_m: [-0.7, 2.1], floor_m: 6.12}
  - {x_m: [-2, 2], y_m: [2.1, 7], floor_m: 6.12}
  - {x_m: [2, 8.59], y_m: [2.1, 7], floor_m: 6.12}
doors:
  - {at_m: [0.5, 2.1]}
  - {at_m: [4, 2.1]}
  - {at_m: [3, 5]}
  - {at_m: [0, 2.1], floor_m: 3.06}
  - {at_m: [3, 2.1], floor_m: 3.06, threshold_m: 0.02}
  - {at_m: [1.5, 5], floor_m: 3.06}
  - {at_m: [0, 2.1], floor_m: 6.12}
  - {at_m: [3.2, 2.1], floor_m: 6.12}
  - {at_m: [2, 5], floor_m: 6.12}
holes:
  - {x_m: [5, 8.54], y_m: [-0.65, 2.05]}                  # the stairwell
  - {x_m: [6, 8.54], y_m: [4.5, 6.95], floor_m: 6.12}     # a gallery, whose west edge is open
rows:
  - &switchback
    from_m: [5, 0]
    width_m: 1.3
    hollow: true
    segments:
      - {type: stairs, steps: 9, rise_m: 0.17, tread_m: 0.28}
      - {type: turn}
      - {type: flat, length_m: 0.1}
      - {type: turn}
      - {type: stairs, steps: 9, rise_m: 0.17, tread_m: 0.28}
  - {<<: *switchback, floor_m: 3.06}
railings:
  - {from_m: [5.02, 0.63], to_m: [7.24, 0.63], floor_m: 0.17, rise_m: 1.36}
  - {from_m: [7.24, 0.77], to_m: [5.02, 0.77], floor_m: 1.7, rise_m: 1.36}
  - {from_m: [5.02, 0.63], to_m: [7.24, 0.63], floor_m: 3.23, rise_m: 1.36}
  - {from_m: [7.24, 0.77], to_m: [5.02, 0.77], floor_m: 4.76, rise_m: 1.36}
  - {from_m: [4.97, -0.63], to_m: [4.97, 0.75], floor_m: 6.12}   # where no further flight begins
  - {from_m: [6, 4.47], to_m: [8.52, 4.47], floor_m: 6.12}       # the gallery's south edge
boxes:
  - {at_m: [-1.65, 0.7], size_m: [0.6, 1.6, 1.1]}                        # a counter
  - {at_m: [-0.6, 6.5], size_m: [2, 0.9, 0.8]}                           # a sofa
  - {at_m: [6.5, 5], size_m: [1.6, 0.8, 0.04], floor_m: 0.71}            # a table's top, and its two sides
  - {at_m: [5.72, 5], size_m: [0.04, 0.8, 0.71]}
  - {at_m: [7.28, 5], size_m: [0.04, 0.8, 0.71]}
  - {at_m: [-1.7, 4.5], size_m: [0.5, 2, 1.9], floor_m: 3.06}            # shelves
  - {at_m: [4.5, 6.5], size_m: [1.6, 0.8, 0.75], floor_m: 3.06}          # a desk
  - {at_m: [7, 3.4], size_m: [0.8, 0.6, 0.6], floor_m: 3.06, heading_deg: 30}   # a crate
  - {at_m: [-0.9, 6.1], size_m: [2, 1.6, 0.55], floor_m: 6.12}           # a bed
  - {at_m: [7.5, 2.45], size_m: [1.6, 0.5, 1.2], floor_m: 6.12}          # a cupboard
waypoints_m:
  - [7.85, 0, 1.53]
  - [7.85, 1.4, 1.53]
  - [4.1, 1.4, 3.06]
  - [4.1, 0, 3.06]
  - [7.85, 0, 4.59]
  - [7.85, 1.4, 4.59]
  - [3.2, 1.4, 6.12]
goal_m: [3.2, 4, 6.12]
