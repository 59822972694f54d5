"""The world that the robots learn in: terrain, commands, pushes, senses and rewards."""
