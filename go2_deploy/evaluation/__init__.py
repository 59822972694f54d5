"""Judging policies and models: trials, suites, the policy check and identification."""
