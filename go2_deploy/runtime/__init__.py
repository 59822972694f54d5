"""The live processes, and their launcher."""
