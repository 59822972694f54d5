"""Where the controller's elevation map comes from."""
