"""What an assistant that stays running does: it holds the lock, rings alerts and clears away what has expired."""
