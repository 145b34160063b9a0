"""The chat model as a decider: its endpoint, its replies, its prompt, and the checks on what it says."""
