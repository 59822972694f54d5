"""Turns other trainers' exports into bundles. See docs/importing.md."""
