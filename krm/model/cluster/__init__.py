"""How the objects of one cluster relate: keys, references, pods, and the units that own them."""
