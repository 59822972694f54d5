"""PhysX in the place of `mj_step`. The MuJoCo model still describes the world, and its `MjData` holds the state."""
