"""What is known about types: scope, merge keys and field tables."""
