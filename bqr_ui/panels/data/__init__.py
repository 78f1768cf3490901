"""The larger parts of the Data page."""
