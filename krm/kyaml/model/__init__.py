"""What a document is in memory: dicts, lists and scalars, their places in the text, and typed views."""
