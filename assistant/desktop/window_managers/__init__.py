"""Windows and workspaces: one module for each way in which a desktop lets other programs manage them."""
