"""The units of the Flux Operator: FluxInstance and ResourceSet."""
