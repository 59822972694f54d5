# The short route of `go2 demo`: a threshold, a kerb, and stairs up and down.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: bar, height_m: 0.05, length_m: 0.1}
  - {type: flat, length_m: 1.4}
  - {type: bar, height_m: 0.12, length_m: 1.5}
  - {type: flat, length_m: 1.5}
  - {type: stairs, steps: 8, rise_m: 0.15, tread_m: 0.25}
  - {type: flat, length_m: 2}
  - {type: stairs, steps: 8, rise_m: -0.15, tread_m: 0.25}
  - {type: flat, length_m: 1.5}
