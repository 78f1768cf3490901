"""The models that BQR is compared with. They give log-odds, and no quantiles."""
