"""Checking a real robot, taking it over from its own controller, and handing it back."""
