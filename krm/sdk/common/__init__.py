"""What the built-in functions share with the runner and the orchestrator."""
