"""Fetch corpus files once, check them against the manifest, and keep them."""

import csv
import logging
import os
import shutil
from functools import cache
from pathlib import Path

import pooch
import requests
from urllib3.util import Retry

from helpers.library.errors import UnavailableError
from helpers.library.store import atomic, memo, paths

UPSTREAM = "https://raw.githubusercontent.com"
# Only a busy server is asked again, so that having no network is known at once.
RETRY = Retry(
    total=5,
    connect=0,
    read=0,
    status_forcelist=[429, *range(500, 600)],
    backoff_factor=1,
    retry_after_max=60,
    raise_on_status=False,
)


class MissingFileError(UnavailableError):
    """The source answered, and does not have the file."""


@cache
def manifest() -> dict[str, dict[str, str]]:
    with (paths.DATA / "corpora.tsv").open(encoding="utf-8") as file:
        return {row["path"]: row for row in csv.DictReader(file, delimiter="\t")}


def _copy(source: str, target: str, _: object) -> None:
    shutil.copyfile(source, target)


def _download(url: str, target: str, _: object) -> None:
    with requests.Session() as session:
        for scheme in ("http://", "https://"):
            session.mount(scheme, requests.adapters.HTTPAdapter(max_retries=RETRY))
        response = session.get(url, stream=True, timeout=30)
        response.raise_for_status()
        with open(target, "wb") as file:
            file.writelines(response.iter_content(1 << 16))


def _is_serious(record: logging.LogRecord) -> bool:
    """The rest of pooch's log is advice to programmers."""
    return record.levelno >= logging.WARNING


def fetch(path: str) -> Path:
    """The local copy of a file named by its path under the download address.

    A file outside the manifest is pinned to the checksum it had when it first arrived.
    """
    base = (os.environ.get("COLORLESS_MIRROR") or UPSTREAM).rstrip("/")
    remote = base.startswith(("http://", "https://"))
    source = f"{base}/{path}" if remote else str(Path(base).expanduser() / path)
    target = paths.corpora() / path
    pin = target.with_name(target.name + ".sha256")
    known = manifest()[path]["sha256"] if path in manifest() else None
    if not known and pin.exists():
        known = pin.read_text()
    target.parent.mkdir(parents=True, exist_ok=True)
    pooch.get_logger().addFilter(_is_serious)
    try:
        downloader = _download if remote else _copy
        pooch.retrieve(source, known, target.name, target.parent, downloader=downloader)
    except ValueError:
        raise UnavailableError(
            f"{source} does not match its checksum, so it was not kept. It is cut short or altered."
        ) from None
    except FileNotFoundError:
        raise MissingFileError(f"{source} does not exist. Check COLORLESS_MIRROR.") from None
    except requests.RequestException as error:
        status = None if error.response is None else error.response.status_code
        if status == 404:
            raise MissingFileError(f"{source} does not exist (HTTP 404).") from None
        cause = f"HTTP {status}" if status else type(error).__name__
        raise UnavailableError(
            f"Could not download {source} ({cause}). Check the connection, or set "
            "COLORLESS_MIRROR to a folder or address that holds the corpora."
        ) from None
    finally:
        pooch.get_logger().removeFilter(_is_serious)
    if not known:
        atomic.write(pin, known := pooch.file_hash(str(target)))
    memo.current.downloads[path] = known
    return target


def fetch_all(prefix: str) -> list[Path]:
    return [fetch(path) for path in manifest() if path.startswith(prefix)]
