# Thresholds and cable covers of 5 cm.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: bar, height_m: 0.05, length_m: 0.05}
  - {type: flat, length_m: 1.05}
  - {type: bar, height_m: 0.05, length_m: 0.1}
  - {type: flat, length_m: 1.1}
  - {type: bar, height_m: 0.05, length_m: 0.2}
  - {type: flat, length_m: 1.1}
  - {type: bar, height_m: 0.05, length_m: 0.05}
  - {type: flat, length_m: 1.05}
