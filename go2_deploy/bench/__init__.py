"""`go2 bench`: speeds, each beside its reference from the same run. See docs/results.md."""
