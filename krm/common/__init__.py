"""What several built-in functions share."""
