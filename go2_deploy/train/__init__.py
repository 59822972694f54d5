"""Training. Nothing that runs a robot imports this package."""
