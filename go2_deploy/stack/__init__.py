"""The processes, run together."""
