# Up and down 20 degrees.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: ramp, angle_deg: 20, length_m: 2}
  - {type: flat, length_m: 1}
  - {type: ramp, angle_deg: -20, length_m: 2}
  - {type: flat, length_m: 1}
