"""How Flux's controllers and the Flux Operator apply their units."""
