"""The live processes, and their supervisor."""
