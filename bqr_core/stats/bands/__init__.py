"""Quantile bands in a target's own units, and whether they hold."""
