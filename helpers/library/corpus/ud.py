"""From the name of a Universal Dependencies treebank to its files.

The download address lists no folders, so files are found by asking for UD's customary names.
"""

import re
from pathlib import Path

import yaml

from helpers.library.corpus import download
from helpers.library.errors import InputError, UnavailableError
from helpers.library.store import atomic, paths

RELEASE = "2.16"

_NAME = re.compile(r"(?:UD_)?([A-Za-z_]+-[A-Za-z0-9]+)(?:@r?(\d+\.\d+))?")
_CODES = "UniversalDependencies/docs-automation/master/codes_and_flags.yaml"
_WHOLE = ("Chinese-GSDSimp",)  # the manifest pins some of its files, and its name means them all
# A training set too large for GitHub comes in parts: a, b and so on, or some of these.
_PARTS = {"cs": "c ca ct ft l la lt m ma mt st v va wt wt0 wt1 wt2", "de": "a-1 a-2 b-1 b-2"}


def _folder(name: str) -> str:
    return f"UniversalDependencies/UD_{name}/"


def _exists(path: str) -> bool:
    try:
        download.fetch(path)
    except download.MissingFileError:
        return False
    return True


def _language_code(name: str) -> str:
    """The code that starts a treebank's file names, from UD's own list if we have not met it."""
    language = name.partition("-")[0]
    for path in download.manifest():
        if f"/UD_{language}-" in path:
            return Path(path).name.split("_")[0]
    codes = yaml.load(download.fetch(_CODES).read_text(encoding="utf-8"), yaml.BaseLoader)
    if entry := codes.get(language.replace("_", " ")):
        return entry["lcode"]
    raise InputError(f"Universal Dependencies lists no language for {name}. Check the name.")


def _published(name: str, release: str) -> list[str]:
    """Train, dev and test, in that order. Offline, the files of the last complete download."""
    folder = f"{_folder(name)}r{release}"
    record = paths.corpora() / folder / "files.txt"

    def present(*splits: str) -> list[str]:
        stem = f"{folder}/{code}_{name.partition('-')[2].lower()}-ud"
        return list(filter(_exists, (f"{stem}-{split}.conllu" for split in splits)))

    try:
        code = _language_code(name)
        parts = [f"train-{part}" for part in _PARTS.get(code, "a b c d e f g h").split()]
        if found := (present("train") or present(*parts)) + present("dev", "test"):
            atomic.write(record, "\n".join(found))
    except UnavailableError:
        if not record.exists():
            raise
    if not record.exists():
        raise UnavailableError(
            f"No files found in {folder}. Check the name and release; a renamed treebank needs a "
            "release that has its present name. Or download it, and name its folder."
        )
    return record.read_text(encoding="utf-8").split()


def fetch_ud(name: str) -> dict[str, Path]:
    """The files of a treebank such as "Finnish-TDT" or "UD_French-GSD@2.14".

    The keys are "train", "dev" and "test", or "train-a" and so on for a training set in parts.
    A bare name in the manifest means the files listed there. A name with a release means every
    split that the source has.
    """
    match = _NAME.fullmatch(name)
    if not match:
        raise InputError(
            f"The treebank {name!r} is not a file, a folder, or a UD name such as Finnish-TDT."
        )
    bare, release = match.groups()
    files = [] if release or bare in _WHOLE else download.fetch_all(_folder(bare))
    if not files:
        files = [download.fetch(path) for path in _published(bare, release or RELEASE)]
    return {file.stem.partition("-ud-")[2]: file for file in files}
