"""How a function and its config are declared."""
