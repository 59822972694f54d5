"""Deployment stack for learned Unitree Go2 locomotion."""

__version__ = "0.1.0"
