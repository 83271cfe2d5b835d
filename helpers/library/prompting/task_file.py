"""What a task file may hold."""

from string import Formatter
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, model_validator

from helpers.library.errors import InputError, require_known
from helpers.library.prompting.builders import BUILDERS, NEEDS
from helpers.library.prompting.specs import Spec

FORMAT = 1
SLOTS = ("sentence", "left", "right", "word", "other", "mask")
IN_PLACE = "{left}{word} {mask}{right}"
BEFORE = "{left}{mask} {word}{right}"


def check_pattern(pattern: str) -> str:
    try:
        slots = [slot for _, slot, _, _ in Formatter().parse(pattern) if slot is not None]
    except ValueError as error:
        raise InputError(f"The pattern {pattern!r} is malformed: {error}.") from None
    for slot in slots:
        require_known(slot, SLOTS, f"slot in the pattern {pattern!r}:")
    if slots.count("mask") != 1:
        raise InputError(f"The pattern {pattern!r} needs exactly one {{mask}}, for the answer.")
    return pattern


Pattern = Annotated[str, AfterValidator(check_pattern)]
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else list(v))]


class LanguageEntry(Spec):
    treebanks: Names = []
    labels: Names = []
    context: dict[str, str] = {}
    train: int = 100
    dev: int = 200
    test: int = 1000
    unlabelled: int = 1000
    sentences: int = 1100

    @property
    def sizes(self) -> dict[str, int]:
        return self.model_dump(include={"train", "dev", "test", "unlabelled"})


class TaskFile(Spec):
    format: int = FORMAT
    name: str = ""
    builder: str = "feature"
    options: dict[str, Any] = {}
    items: str = ""
    balanced: bool = False
    split_by_lemma: bool = False
    patterns: list[Pattern] = []
    context_patterns: list[Pattern] = []
    in_place: Pattern = IN_PLACE
    before: Pattern = BEFORE
    terms: dict[str, str] = {}
    languages: dict[str, dict[str, Any] | Literal[""]]  # an entry is checked when it is used

    @model_validator(mode="after")
    def _can_be_built(self) -> Self:
        require_known(self.builder, BUILDERS, "builder")
        lacking = sorted(set(NEEDS.get(self.builder, ())) - set(self.options))
        if lacking and not self.items:
            raise InputError(f"The builder {self.builder} needs the options {', '.join(lacking)}.")
        if not isinstance(self.options.get("values") or {}, dict) and not self.items:
            raise InputError("`values` must give each value a label, as in {Nom: nominative}.")
        return self
