"""The adapter for Factory's Droid."""
