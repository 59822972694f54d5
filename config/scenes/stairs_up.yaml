# One flight up.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: stairs, steps: 8, rise_m: 0.15, tread_m: 0.25}
  - {type: flat, length_m: 1}
