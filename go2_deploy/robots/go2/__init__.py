"""The Unitree Go2: its joints, model, motors and services."""
