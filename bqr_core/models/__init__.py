"""Fitted models, their estimators and their files. Internal."""
