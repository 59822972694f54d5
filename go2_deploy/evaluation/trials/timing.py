"""The pace of a trial, on any rig."""

COMMAND_PERIOD_S = 0.05
"""Nav2's default rate."""
SETTLE_S = 0.5
"""Between starting the policy and the first command."""
