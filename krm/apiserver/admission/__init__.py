"""What the API server's own admission plugins say to an object: Pod Security and admission policies."""
