"""The model catalogue and its cache."""
