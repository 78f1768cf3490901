"""The playground: a model that answers each stroke of a drawing."""
