"""How one object of a cluster names another, and how that other is found."""
