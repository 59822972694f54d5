"""`go2 policy stress`: where a policy fails, as one thing after another gets worse."""
