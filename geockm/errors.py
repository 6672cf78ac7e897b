"""The errors that geockm raises. Each message names the cause and the remedy."""


class GeockmError(Exception):
    """Base of every error that a user can act on."""


class InputError(GeockmError, ValueError):
    """A file, frame or option cannot be used as given."""


class OutputError(GeockmError):
    """A file cannot be written, or writing it would lose someone's work."""


class NoPlanError(GeockmError):
    """No valid plan was found; `proven` tells whether none exists."""

    def __init__(self, message: str, proven: bool = False) -> None:
        super().__init__(message)
        self.proven = proven


def impossible(reason: str) -> NoPlanError:
    """The error for limits that contradict each other."""
    return NoPlanError(f"A valid plan is impossible: {reason}", proven=True)
