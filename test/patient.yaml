# For live tests: a busy machine may hold one process up, and that is not what they test.
controller:
  state_timeout_s: 5
  guardian_timeout_s: 5
  inference_timeout_s: 5
  connect_timeout_s: 120
  shutdown_timeout_s: 30
hardware:
  state_timeout_s: 5
  max_lateness_s: 5
