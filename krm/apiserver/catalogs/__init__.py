"""Catalogs: folders and servers with one JSON Schema for each version of each custom kind."""
