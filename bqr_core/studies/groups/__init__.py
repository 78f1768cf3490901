"""For whom does it work, and where does it fail?"""
