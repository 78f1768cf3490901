"""Pictures as one more kind of column. ``reading/pictures/`` takes them out of a zip."""
