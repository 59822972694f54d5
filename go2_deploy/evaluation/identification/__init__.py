"""Fits the simulator's joints to a log of a hung robot. See docs/real-robot.md#identification."""
