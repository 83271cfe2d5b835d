"""With no network and no data named, a run uses the sample that comes with the package."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from helpers.library.corpus import download
from helpers.library.errors import UnavailableError
from helpers.library.prompting.tasks import languages
from helpers.machinery.running.chapters import Chapter
from helpers.machinery.running.settings import Settings, resolve

_NAMES_DATA = (
    *("profile", "treebank", "tasks", "languages", "plan", "counting_text"),
    *("minimal_pairs", "agreement_treebanks", "language_treebanks"),
    *("report_language", "report_pairs"),
)


def with_fallback(
    given: Mapping[str, Any], planned: Sequence[Chapter], say: Callable[[str], None]
) -> Settings:
    """The settings, with `sample` if no data was named and the corpora cannot be had."""
    settings = resolve(given)
    if any(given.get(name) is not None for name in _NAMES_DATA):
        return settings
    needed, studies = [], {chapter.study for chapter in planned}
    if "structural" in studies:
        needed += ["UniversalDependencies/UD_English-EWT", "mynlp/", "google-research-datasets/"]
    if "behaviour" in studies:
        needed += ["UniversalDependencies/UD_English-EWT", "facebookresearch/"]
    if "languages" in studies:
        needed += ["UniversalDependencies/UD_English-PUD"]
    if "report" in studies:
        needed += ["UniversalDependencies/UD_English-EWT", "alexwarstadt/"]
    if studies & {"prompting", "behaviour"}:
        names = [name for code in ("de", "is", "es") for name in languages()[code]["treebanks"]]
        needed += [f"UniversalDependencies/UD_{name}" for name in names]
    try:
        for prefix in needed:
            download.fetch_all(prefix)
    except UnavailableError as error:
        say(f"The corpora cannot be had, so this run uses the embedded sample. {error}")
        return resolve({**given, "profile": "sample"})
    return settings
