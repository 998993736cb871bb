"""Write changed data back into its text, touching only the lines that change."""
