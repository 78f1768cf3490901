"""Arrays in, numbers out. Internal."""
