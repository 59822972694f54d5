"""The networks, and the ways in which they learn."""
