"""Offline understanding: from a sentence to tool calls, with no chat model."""
