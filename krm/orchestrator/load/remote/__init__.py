"""Fetch remote files and bases."""
