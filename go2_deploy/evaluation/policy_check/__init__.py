"""`go2 policy check`: whether a bundle is right and, if not, what is wrong with it."""
