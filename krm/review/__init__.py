"""The commands that work on a whole repository: check, diff, review, explain, list, export and schemas."""
