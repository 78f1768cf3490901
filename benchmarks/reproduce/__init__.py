"""The BQR paper's Tables 1 to 7 and Figures 1 to 4, rebuilt beside its printed values."""
