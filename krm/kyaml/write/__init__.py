"""Turn data into YAML text."""
