"""Every module here is loaded at start-up, so each imports heavy libraries inside its functions."""
