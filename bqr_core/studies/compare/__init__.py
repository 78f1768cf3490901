"""Is BQR better than other models, and than the score in use today?"""
