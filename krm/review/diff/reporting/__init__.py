"""Turn what a comparison found into a report, and write that."""
