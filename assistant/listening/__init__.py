"""The fuse and the pipeline around it."""
