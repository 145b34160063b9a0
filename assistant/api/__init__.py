"""The local HTTP API and its page."""
