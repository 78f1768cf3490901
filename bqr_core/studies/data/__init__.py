"""The questions of the Data page."""
