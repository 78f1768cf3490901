"""The questions of the Train page."""
