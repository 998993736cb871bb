"""The unsaved texts of an editor, which stand in for the files on disk. Only `krm lsp` has any."""

BUFFERS: dict[str, bytes] = {}
"""By real path."""
