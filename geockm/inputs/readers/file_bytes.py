"""A look at the bytes of a file, and their text."""

import re
import sys
from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import chardet

from geockm.errors import InputError

_REMEDY = "save the file as UTF-8, or give --encoding for the areas"
_FOREIGN_WORDS = re.compile(rb"(?<![@-\xff])[@-\x7f]*+[\x80-\xff](?: ?[@-\xff])*")
_ENOUGH_WORDS = 10_000


def first_bytes(path: Path) -> bytes:
    """The start of a file; nothing for a folder."""
    if path.is_dir():
        return b""
    with path.open("rb") as file:
        return file.read(65536)


def count_in_file(path: Path, mark: bytes) -> int:
    """About how often `mark` occurs, without loading the file."""
    with path.open("rb") as file:
        return sum(block.count(mark) for block in iter(lambda: file.read(1 << 24), b""))


def to_utf8(data: bytes, encoding: str | None, notices: list[str]) -> bytes:
    """Text in the given encoding, or else in the detected one, as UTF-8 with no byte-order mark."""
    encoding = encoding or detect_encoding(data, notices)
    try:
        return data.decode(encoding).removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise InputError(f"The text is not {encoding}. To mend that, {_REMEDY}.") from error


def detect_encoding(data: bytes, notices: list[str], among: Sequence[str] | None = None) -> str:
    """The encoding of text that declares none; any but UTF-8 is reported."""
    # A table's numbers would drown the few letters that tell. UTF-16, with its NULs, has no such words.
    if not (data.isascii() or b"\0" in data):
        data = b"\n".join(word[0] for word in islice(_FOREIGN_WORDS.finditer(data), _ENOUGH_WORDS))
    encoding = chardet.detect(
        data, encoding_era=chardet.EncodingEra.MODERN_WEB, max_bytes=sys.maxsize, include_encodings=among
    )["encoding"]
    if encoding is None:
        raise InputError("The file is not text. Save the table as CSV or .xlsx.")
    if encoding.lower() not in ("ascii", "utf-8", "utf-8-sig"):
        notices.append(f"The text was read as {encoding}. If names look garbled, {_REMEDY}.")
    return encoding
