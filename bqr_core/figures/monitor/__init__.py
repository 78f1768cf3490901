"""The figures of the Monitor page."""
