"""Checks that several functions share, which judge what a write did to a resource."""
