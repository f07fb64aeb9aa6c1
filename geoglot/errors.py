"""The one exception that a user's mistake raises."""


class GeoglotError(Exception):
    """Something the user can put right. The message is one line: the cause, then the remedy."""
