"""`go2 compare`: how a real walk differs from its twin, and which settings explain that."""
