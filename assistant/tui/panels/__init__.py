"""Everything that opens over the conversation."""
