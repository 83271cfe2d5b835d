"""What readers see in place of the codes that parameters and result tables use."""

from collections import Counter
from collections.abc import Iterable

import pandas as pd
import yaml

from helpers.library.store import paths

LISTED = yaml.load((paths.DATA / "names.yaml").read_bytes(), yaml.BaseLoader)
CONDITIONS, PROBES, MODELS = (LISTED[kind] for kind in ("conditions", "probes", "models"))


def plain(condition: str) -> str:
    """The plain name of a condition or a kind of probe. Any other code stays as it is."""
    return (CONDITIONS | PROBES).get(condition, condition)


def in_plain_words(table: pd.DataFrame, column: str = "condition") -> pd.DataFrame:
    return table.assign(**{column: table[column].map(plain)})


def meaning(relation: str) -> str:
    """As in "subject" for nsubj. A relation of another scheme stays as it is."""
    known = LISTED["relations"]
    return str(known.get(relation) or known.get(relation.partition(":")[0], relation))


def _spellings(label: str) -> list[str]:
    """What a model might be called, from its nickname or last part up to its whole label."""
    name, at, revision = label.partition("@")
    parts = name.split("/")
    tails = ["/".join(parts[start:]) for start in reversed(range(len(parts)))]
    return [tail + at + revision for tail in (MODELS.get(name), *tails) if tail]


def short(labels: Iterable[str]) -> dict[str, str]:
    """For each model's label, the shortest name that could not be another's."""
    spellings = {label: _spellings(label) for label in labels}
    claims = Counter(name for own in spellings.values() for name in own)
    return {
        label: next((name for name in own if claims[name] == 1), label)
        for label, own in spellings.items()
    }
