from dataclasses import dataclass


class FoodsegError(Exception):
    """A failure that the user can act on. Its message is one plain sentence."""


class BusyError(FoodsegError):
    """Storage failed, not the request: the same may work later."""


class DateOrderError(FoodsegError):
    """A table's dates could have the day or the month first."""


class DeniedError(FoodsegError):
    """This person may not do it."""


class SignedOutError(DeniedError):
    pass


@dataclass(frozen=True)
class Problem:
    """A file that was skipped while the rest of the work went on."""

    file: str
    reason: str

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"


def in_words(error: FoodsegError | OSError) -> str:
    if isinstance(error, FoodsegError):
        return str(error)
    return f"{error.filename or 'A file'} cannot be used: {error.strerror or error}."
