"""Turns Hugging Face checkpoints into small, quick models, without PyTorch."""
