"""MCAP recordings of the core's every step, and their replay. See docs/recordings.md."""
