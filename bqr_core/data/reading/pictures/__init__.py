"""A zip of pictures as a table: a row for each, with its file's name and its label."""
