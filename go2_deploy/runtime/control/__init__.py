"""The controller's process, and how other processes talk to it."""
