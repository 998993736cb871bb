"""The protocol with hosts: wire format, results, and finishing."""
