format: 1
width_m: 1.5
segments:
  - {type: flat, length_m: 0.5}
  - {type: stairs, steps: 1, rise_m: -0.02, tread_m: 0.3}
