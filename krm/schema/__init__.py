"""What is known about types: scope, merge keys, field tables, and Flux's rules."""
