"""The larger parts of the Monitor page."""
