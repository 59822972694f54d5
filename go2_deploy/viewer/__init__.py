"""Seeing the robot and what it sees: live, from a recording, as a film, and in the playground."""
