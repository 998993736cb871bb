"""The ResourceList with its index, and the results that functions report."""
