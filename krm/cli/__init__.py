"""The command line. It parses arguments and prints; the logic lives below."""
