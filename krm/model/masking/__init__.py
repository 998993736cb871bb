"""Keep the values of Secrets out of every report: builds take `notes`, and reports apply `masks`."""
