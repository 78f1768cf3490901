"""A saved model, next month: the same choices on a new table, new thresholds, and a last fit on all rows."""
