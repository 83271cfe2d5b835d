"""Tasks: what to ask, in which languages, with which patterns and verbalizers."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

from helpers.library.corpus import sheets
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import InputError, check_format, require_known
from helpers.library.prompting.builders import BUILDERS, Target
from helpers.library.prompting.specs import read_yaml
from helpers.library.prompting.task_file import BEFORE, FORMAT, IN_PLACE, LanguageEntry, TaskFile
from helpers.library.store import paths
from helpers.library.store.cache import digest
from helpers.library.store.identity import checksum

VERBALIZERS = ("terms", "context", "arbitrary", "permuted")
_ARBITRARY = "table river green horse window bread music stone paper winter island doctor "
_ARBITRARY += "bridge silver garden engine forest coffee letter castle"


@dataclass
class Task:
    """One task in one language."""

    name: str
    language: str
    patterns: list[str]
    builder: str = "feature"
    options: dict[str, Any] = field(default_factory=dict)
    treebanks: list[str] = field(default_factory=list)
    items: str = ""  # a spreadsheet, in place of treebanks and a builder
    labels: list[str] = field(default_factory=list)  # empty: all that the data holds
    sizes: dict[str, int] = field(default_factory=lambda: LanguageEntry().sizes)
    sentences: int = 1100  # for the larger all-words probe
    balanced: bool = False
    split_by_lemma: bool = False
    in_place: str = IN_PLACE
    before: str = BEFORE
    terms: dict[str, str] = field(default_factory=dict)
    context: dict[str, str] = field(default_factory=dict)
    context_patterns: list[str] = field(default_factory=list)
    all_values: bool = False  # those that its options leave out are labels too, by UD's names

    @property
    def state(self) -> str:
        """It changes when the task does, or a file that the task names."""
        own = [Path(name) for name in [self.items, *self.treebanks] if name and Path(name).exists()]
        files = [path for root in own for path in [root, *root.rglob("*")]]
        return digest(self, [(str(path.absolute()), path.stat().st_mtime_ns) for path in files])

    def _label(self, value: str) -> str:
        """Of a feature's value. It is empty if the task does not ask for that value."""
        named = self.options.get("values") or {}
        if self.all_values:
            named = _value_names().get(self.options["feature"], {}) | named
        return str(named.get(value, value if self.all_values or not named else ""))

    def targets(self, sentence: Sentence) -> Iterator[Target]:
        """The questions that a sentence answers."""
        for target in BUILDERS[self.builder](sentence, self.options):
            label = self._label(target.label) if self.builder == "feature" else target.label
            if label and (not self.labels or label in self.labels):
                yield target._replace(label=label)

    def patterns_for(self, verbalizer: str) -> list[str]:
        return (verbalizer == "context" and self.context_patterns) or self.patterns

    def words(self, verbalizer: str, labels: Sequence[str]) -> list[str]:
        """The word that stands for each label."""
        require_known(verbalizer, VERBALIZERS, "verbalizer")
        terms = [self.terms.get(label, label) for label in labels]
        words = {
            "terms": terms,
            "context": [self.context[label] for label in labels if label in self.context],
            "arbitrary": _ARBITRARY.split()[: len(labels)],
            "permuted": terms[1:] + terms[:1],
        }[verbalizer]
        if len(words) < len(labels):
            raise InputError(
                f"{self.name} ({self.language}) has no {verbalizer} word for each of "
                f"{', '.join(labels)}. Add them to the task file, or use another verbalizer."
            )
        return words


@cache
def languages() -> dict[str, Any]:
    return read_yaml(paths.DATA / "languages.yaml")


@cache
def _value_names() -> dict[str, Any]:
    return read_yaml(paths.DATA / "features.yaml")


def built_in() -> list[str]:
    return sorted(path.stem for path in paths.TASKS.glob("*.yaml"))


def is_built_in(task: Task) -> bool:
    """Whether a task is as it comes with the book. A user's own may have the same name."""
    return task.name in built_in() and task in load_tasks(task.name)


def _generic_patterns(topic: str) -> list[str]:
    return [
        '{sentence} "{word}" is {mask}.',
        f'{{sentence}} The {topic} of "{{word}}" is {{mask}}.',
        f'{{sentence}} {topic.capitalize()} of "{{word}}": {{mask}}',
        f'{{sentence}} What is the {topic} of "{{word}}"? {{mask}}.',
        '{sentence} In this sentence, "{word}" is {mask}.',
    ]


def _beside(file: Path, name: str) -> str:
    """A path in a task file is relative to that file."""
    return str(file.parent / name) if (file.parent / name).exists() else name


def _task(path: Path, file: TaskFile, language: str) -> Task:
    usual = {key: value for key, value in languages().get(language, {}).items() if key != "name"}
    given = {"treebanks": language} | usual | (file.languages.get(language) or {})
    local = LanguageEntry.checked(given, f"{path}, under {language}")
    topic = str(file.options.get("feature", "label")).lower()
    return Task(
        name=file.name or path.stem,
        language=Path(language).name,
        patterns=file.patterns or _generic_patterns(topic),
        treebanks=[_beside(path, name) for name in local.treebanks if not file.items],
        items=_beside(path, file.items) if file.items else "",
        sizes=local.sizes,
        all_values=path.parent == paths.TASKS,
        **local.model_dump(include={"labels", "sentences", "context"}),
        **file.model_dump(exclude={"format", "name", "patterns", "items", "languages"}),
    )


@lru_cache(maxsize=32)
def _read(path: Path, content: str) -> TaskFile:
    spec = read_yaml(path)
    check_format(spec.get("format", FORMAT), FORMAT, path)
    return TaskFile.checked(({"languages": {"own": {}}} if "items" in spec else {}) | spec, path)


def _file(name: str, wanted: Sequence[str]) -> tuple[Path, TaskFile]:
    path = Path(name)
    if path.suffix.lower() in sheets.SUFFIXES:
        return Path(path.name), TaskFile(items=name, languages={"own": {}})
    if match := re.fullmatch(r"([A-Z]+|finite_verb):([A-Z][\w\[\]]+)", name):
        return path, TaskFile(
            name=name.replace(":", "_").lower(),
            options={"target": match[1], "feature": match[2]},
            languages={code: {} for code in wanted or ["de"]},
        )
    if path.suffix.lower() not in (".yaml", ".yml"):
        path = paths.TASKS / f"{require_known(name, built_in(), 'task')}.yaml"
    return path, _read(path, checksum(path) if path.is_file() else "")


def languages_of(name: str, wanted: Sequence[str] = ()) -> list[str]:
    """The wanted languages that a task has, or all that it has if none is wanted.

    `name` is a built-in task, a task file, a spreadsheet of items, or a UD feature such as
    "NOUN:Definite". A wanted language is a code, or a treebank's name or path.
    """
    path, file = _file(name, wanted)
    treebanks = [] if file.items else [code for code in wanted if code not in languages()]
    chosen = [code for code in wanted if code in [*file.languages, *treebanks]]
    if not wanted or (not chosen and path.parent != paths.TASKS):
        return list(file.languages)  # a user's file names its own languages
    return chosen


def load_tasks(name: str, wanted: Sequence[str] = ()) -> list[Task]:
    return [_task(*_file(name, wanted), language) for language in languages_of(name, wanted)]


def find_task(name: str, language: str) -> Task:
    """The task in that language. `language` is one of the task's codes, or a treebank."""
    path, file = _file(name, [language])
    is_treebank = "-" in language or (language and Path(language).exists())
    if language in file.languages or (is_treebank and not file.items):
        return _task(path, file, language)
    if list(file.languages) == ["own"]:  # a spreadsheet names no language
        return _task(path, file, "own")
    raise InputError(
        f"The task {name} has no language {language!r}. Choose from: {', '.join(file.languages)}. "
        "Or give a treebank to learn from, by its UD name (such as English-EWT) or its path."
    )
