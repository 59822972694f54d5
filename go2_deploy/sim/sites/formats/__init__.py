"""Reads the geometry of mesh and point-cloud files. A reader raises `ValueError` with the cause."""
