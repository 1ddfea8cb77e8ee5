"""The adapter for Qwen Code."""
