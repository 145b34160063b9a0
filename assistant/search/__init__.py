"""Memory and documents, searched by words and by meaning."""
