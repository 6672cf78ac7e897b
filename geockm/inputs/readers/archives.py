"""Unpack archives and compressed files, up to a limit."""

import bz2
import gzip
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path

from geockm.errors import InputError

MAX_UNPACKED_BYTES = 8_000_000_000
COMPRESSED: dict[str, Callable[[Path], BufferedIOBase]] = {
    ".gz": gzip.GzipFile,
    ".bz2": bz2.BZ2File,
    ".xz": lzma.LZMAFile,
}


def check_unpacked_size(path: Path) -> None:
    """Refuse an archive past the limit. Workbooks are archives too."""
    if zipfile.is_zipfile(path):
        with _opened(path) as archive:
            _check(sum(member.file_size for member in archive.infolist()))


def unzip(path: Path, folder: Path) -> list[Path]:
    """Unpack an archive into `folder`, and list what it held, less the clutter of macOS."""
    with _opened(path) as archive:
        if any(member.flag_bits & 1 for member in archive.infolist()):
            raise InputError("The archive has a password. Unpack it first.")
        archive.extractall(folder, [name for name in archive.namelist() if not re.search(r"(^|/)\._", name)])
    return sorted(folder.rglob("*"))


def decompress(path: Path, folder: Path) -> Path:
    """Unpack a file such as ``areas.csv.gz`` to ``areas.csv`` in `folder`."""
    folder.mkdir()
    with COMPRESSED[path.suffix.lower()](path) as packed, (folder / path.stem).open("wb") as file:
        while block := packed.read(1 << 24):
            _check(file.tell() + len(block))
            file.write(block)
    return folder / path.stem


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        with zipfile.ZipFile(path) as archive:
            yield archive
    except NotImplementedError as error:  # such as Deflate64, which Windows uses for large files
        raise InputError("The archive is packed in a way that geockm lacks. Unpack it first.") from error


def _check(size: int) -> None:
    if size > MAX_UNPACKED_BYTES:
        raise InputError(
            f"It unpacks to more than the limit for archives, {MAX_UNPACKED_BYTES / 1e9:g} GB. "
            "Unpack it yourself, or split it."
        )
