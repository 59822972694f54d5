"""What is true of the Unitree G1."""
