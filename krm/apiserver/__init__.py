"""What an API server would say to an object, worked out offline. `validator.py` is the way in."""
