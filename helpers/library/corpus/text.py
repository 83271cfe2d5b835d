"""Bytes to text, for files as people really save them."""

import codecs
import gzip
import io
import unicodedata
import zlib
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import chardet
from chardet import EncodingEra

from helpers.library.errors import InputError

MAX_FILE_BYTES = 1 << 30  # after decompression
MAX_WORDS = 2000  # in one sentence
_MARKS = (codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE, codecs.BOM_UTF32_BE)
_PART = 1 << 20
# Mac Latin 2 and DOS's code pages are left out: chardet takes Windows' ’ for their í and Æ.
_DETECT = partial(
    chardet.detect,
    encoding_era=EncodingEra.MODERN_WEB | EncodingEra.LEGACY_ISO | EncodingEra.LEGACY_MAC,
    exclude_encodings=["mac-latin2"],
    prefer_superset=True,
)


def read_bytes(path: Path, *, limit: int = MAX_FILE_BYTES) -> bytes:
    """A file's content, unzipped if it is gzipped, and refused if it is over the limit."""
    too_large = InputError(f"{path} is over the limit of {limit >> 20} MiB. Split it into parts.")
    try:
        if path.stat().st_size > limit:
            raise too_large
        content = path.read_bytes()
        if content.startswith(b"\x1f\x8b"):
            with gzip.open(path) as file:
                content = file.read(limit + 1)
    except FileNotFoundError:
        raise InputError(f"{path} does not exist.") from None
    except (OSError, EOFError, zlib.error) as error:
        raise InputError(f"{path} cannot be read: {error}.") from None
    if len(content) > limit:
        raise too_large
    return content


def in_parts(content: bytes, source: object, encoding: str = "") -> Iterator[str]:
    """The text of `decode` in runs of whole lines. One string can take four bytes a letter."""
    # What is no text has no encoding, and is refused below with its line.
    encoding = encoding or _DETECT(content, max_bytes=len(content) + 1)["encoding"] or "utf-8"
    buffer, lines = io.BytesIO(content), 0
    try:
        codec = codecs.lookup(encoding).name
        if codec in ("utf-16", "utf-32") and not content.startswith(_MARKS):
            codec += "-le"
        reader = io.TextIOWrapper(buffer, codec, newline="\n")
        while text := reader.read(_PART) + reader.readline():
            text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
            if "\0" in text:
                line = lines + text.count("\n", 0, text.index("\0")) + 1
                raise InputError(f"{source}, line {line}: a NUL byte; this is not a text file.")
            lines += text.count("\n")
            text = text.removeprefix("\ufeff").replace("\n\ufeff", "\n").removesuffix("\x1a")
            yield unicodedata.normalize("NFC", text)
    except LookupError:
        raise InputError(f"Unknown encoding {encoding!r}; try a name such as cp1250.") from None
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, buffer.tell() - len(error.object) + error.start) + 1
        raise InputError(
            f"{source}, line {line}: the text is not {encoding}. Save it as UTF-8, or name its "
            "encoding, as in encoding=cp1251."
        ) from None


def decode(content: bytes, source: object, *, encoding: str = "") -> str:
    """Text with Unix line ends and composed accents. Without `encoding`, chardet finds it."""
    return "".join(in_parts(content, source, encoding))


def read_text(path: Path, *, encoding: str = "") -> str:
    return decode(read_bytes(path), path, encoding=encoding)
