"""Suites: many trials from one YAML file, with their results and reports. See docs/suites.md."""
