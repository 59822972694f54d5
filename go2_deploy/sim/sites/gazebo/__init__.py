"""Gazebo's worlds and models, in SDF."""
