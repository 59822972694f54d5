"""Policy bundles: their format, and loading them for the core."""
