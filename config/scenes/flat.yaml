# An endless level floor.
format: 1
segments:
  - {type: flat, length_m: 5}
