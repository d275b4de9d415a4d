from dataclasses import dataclass


class FoodsegError(Exception):
    """A failure that the user can act on. Its message is one plain sentence."""


class BusyError(FoodsegError):
    """Storage failed, not the request: the same may work later."""


@dataclass(frozen=True)
class Problem:
    """A file that was skipped while the rest of the work went on."""

    file: str
    reason: str

    def __str__(self) -> str:
        return f"{self.file}: {self.reason}"
