"""Validate what a build or a unit renders, and trace each finding to the line that wrote it."""
