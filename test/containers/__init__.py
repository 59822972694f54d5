"""Builds the real Dockerfile and runs the real compose file with bubblewrap, where no container engine can run.

Whatever either file says that is not imitated here is an error, so nothing in them goes untried unseen.
"""
