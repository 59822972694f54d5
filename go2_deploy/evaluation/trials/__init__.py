"""Scoring policies through the real core, on simulated time."""
