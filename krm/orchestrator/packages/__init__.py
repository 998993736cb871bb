"""kpt packages: read, plan and run a Kptfile as `kpt fn render` does, and write the result back."""
