import secrets
import threading
import unicodedata
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from foodseg.errors import FoodsegError

SHORTEST, LONGEST = 12, 200
_HASHER = PasswordHasher()
_AT_ONCE = threading.Semaphore(2)  # each check takes 64 MB


def hashed(password: str) -> str:
    if not SHORTEST <= len(password) <= LONGEST:
        raise FoodsegError(f"A password needs {SHORTEST} to {LONGEST} characters.")
    return _HASHER.hash(unicodedata.normalize("NFKC", password))


def is_right(password: str, stored: str | None) -> bool:
    """It takes as long without a hash, so that timing does not tell which accounts exist."""
    try:
        with _AT_ONCE:
            return _HASHER.verify(stored or _decoy(), unicodedata.normalize("NFKC", password))
    except VerificationError:
        return False


@cache
def _decoy() -> str:
    return _HASHER.hash(secrets.token_hex())
