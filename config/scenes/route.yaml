# 34.5 m with every kind of terrain.
format: 1
segments:
  - {type: flat, length_m: 2}
  - {type: bar, height_m: 0.05, length_m: 0.05}
  - {type: flat, length_m: 1.2}
  - {type: bar, height_m: 0.05, length_m: 0.1}
  - {type: flat, length_m: 1.2}
  - {type: bar, height_m: 0.05, length_m: 0.2}
  - {type: flat, length_m: 1.75}
  - {type: bar, height_m: 0.12, length_m: 2}
  - {type: flat, length_m: 2}
  - {type: stairs, steps: 8, rise_m: 0.15, tread_m: 0.25}
  - {type: flat, length_m: 2.5}
  - {type: stairs, steps: 8, rise_m: -0.15, tread_m: 0.25}
  - {type: flat, length_m: 2}
  - {type: ramp, angle_deg: 20, length_m: 2}
  - {type: flat, length_m: 1.5}
  - {type: ramp, angle_deg: -20, length_m: 2}
  - {type: flat, length_m: 2}
  - {type: rough, length_m: 4, amplitude_m: 0.05}
  - {type: flat, length_m: 2}
  - {type: bar, height_m: 0.05, length_m: 0.05}
  - {type: flat, length_m: 2.45}
