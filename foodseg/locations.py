"""Where foodseg keeps the user's data, and where its own files are."""

import os
from pathlib import Path

import platformdirs

_PACKAGE = Path(__file__).resolve().parent
# A wheel carries these files inside the package; a checkout keeps them beside it.
BUNDLE = _PACKAGE if (_PACKAGE / "app.py").exists() else _PACKAGE.parent
PRIVATE = 0o600  # the mode of a file that only its owner can open


def home() -> Path:
    """The data folder: `FOODSEG_HOME`, or the user's own."""
    named = os.environ.get("FOODSEG_HOME")
    if named:
        return Path(named).expanduser().resolve()
    return platformdirs.user_data_path("foodseg", appauthor=False)


def data_folder(*parts: str) -> Path:
    """A folder in the data folder, created if need be and closed to other users."""
    folder = home()
    for part in ("", *parts):
        folder /= part
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder
