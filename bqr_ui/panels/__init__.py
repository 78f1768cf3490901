"""The larger parts of pages, in a folder for each. Those that several pages show stand here."""
