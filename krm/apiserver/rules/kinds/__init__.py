"""The rules of each built-in kind, by subject. A module lists its kinds in `KINDS`."""
