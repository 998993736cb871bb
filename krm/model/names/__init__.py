"""Name history, the content hash, and the repair of references."""
