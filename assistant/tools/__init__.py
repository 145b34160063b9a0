"""The @tool decorator, the registry and the built-in tools."""
