"""What the package raises, and what it warns of."""


class Error(Exception):
    """A job has failed. The text is bdgraph's message."""


class UsageError(Error, ValueError):
    """An argument is wrong, or does not go with the others."""


class UnknownVertexError(Error, LookupError):
    """An id that was given is not a vertex of the graph."""


class Note(UserWarning):
    """A job has succeeded, but its answer may not be the one that was meant."""
