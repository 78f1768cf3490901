"""The one error that is the user's to mend."""


class InputError(ValueError):
    """Input that cannot be used. The message is plain text on one line, and names the cause and the fix."""
