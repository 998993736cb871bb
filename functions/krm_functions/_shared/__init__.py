"""What several built-in functions share. No other package imports it."""
