"""Turn YAML text into data."""
