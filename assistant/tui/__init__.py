"""The Textual screen: renders events and sends requests."""
