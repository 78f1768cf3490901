"""Python that gives a page's numbers, with public names, NumPy, pandas and scikit-learn alone."""
