"""What functions need when they run on a kpt package."""
