"""Turns other trainers' exports into bundles. See docs/policies.md."""
