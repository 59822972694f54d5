# A simulated robot from the fleet, with the limits that a real one has under `hardware: {max_speed: 0.5}`.
controller:
  max_speed: 0.5
  seen_ground_only: true
  always_map: true
sim:
  fleet: true
