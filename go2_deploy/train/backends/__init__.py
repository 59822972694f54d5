"""The simulators that training can run on, each behind `physics.Physics`."""
