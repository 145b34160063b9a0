"""Facts that the user asked to keep, and past conversations."""
