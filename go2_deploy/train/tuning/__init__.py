"""`go2 policy tune`: any bundle, trained further on real robots, and tried before and after."""
