"""The adapter for pi."""
