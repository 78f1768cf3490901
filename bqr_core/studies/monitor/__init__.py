"""Did the promise hold? A saved model, set against the outcomes of its cases."""
