"""`go2 sim`: a simulated robot behind SDK2, with the services and the faults of a real one."""
