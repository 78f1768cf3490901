"""Pictures on any page: galleries, the map of a picture's parts, and the pad."""
