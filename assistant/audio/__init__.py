"""Sound devices and files."""
