# Onto a 12 cm kerb and off it.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: bar, height_m: 0.12, length_m: 2}
  - {type: flat, length_m: 1}
