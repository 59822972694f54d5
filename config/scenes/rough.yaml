# Ground that varies by 5 cm either way.
format: 1
segments:
  - {type: flat, length_m: 1.5}
  - {type: rough, length_m: 4, amplitude_m: 0.05}
  - {type: flat, length_m: 1}
