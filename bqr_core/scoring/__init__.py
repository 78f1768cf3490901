"""New rows in, answers out: matching them to a model, familiarity, drift, reasons and the scored file."""
