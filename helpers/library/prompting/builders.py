"""Find the questions that a dependency tree can answer. One function for each kind of task."""

from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

from helpers.library.corpus.sentence import Sentence


class Target(NamedTuple):
    position: int
    label: str
    other: int | None = None  # the verb that a syntactic question also names
    phrase: str = ""  # how the question names the target, if not by its own form


Options = Mapping[str, Any]


def is_finite_verb(sentence: Sentence, position: int) -> bool:
    """Some treebanks leave out VerbForm=Fin, and only finite verbs have a mood."""
    features = sentence.features(position)
    finite = features.get("VerbForm") == "Fin" or "Mood" in features
    return sentence.upos[position] == "VERB" and finite


def feature(sentence: Sentence, options: Options) -> Iterator[Target]:
    """Words of one class that have a single value of one feature."""
    for i, tag in enumerate(sentence.upos):
        wanted = options["target"]
        if is_finite_verb(sentence, i) if wanted == "finite_verb" else tag == wanted:
            value = sentence.features(i).get(options["feature"], "")
            if value and "," not in value:
                yield Target(i, value)


def subject_object(sentence: Sentence, options: Options) -> Iterator[Target]:
    labels = {"nsubj": "subject", "obj": "object"}
    for i, (relation, head) in enumerate(zip(sentence.relations, sentence.heads, strict=True)):
        if relation in labels and sentence.upos[i] == "NOUN" and sentence.upos[head - 1] == "VERB":
            yield Target(i, labels[relation], head - 1)


def particle(sentence: Sentence, options: Options) -> Iterator[Target]:
    """Separated particles, against prepositions of the same form whose phrase hangs on a verb."""
    for i, (relation, head) in enumerate(zip(sentence.relations, sentence.heads, strict=True)):
        if relation == "compound:prt" and sentence.upos[head - 1] == "VERB":
            yield Target(i, "yes", head - 1)
        elif relation == "case" and sentence.words[i].lower() in options["forms"]:
            verb = sentence.heads[head - 1] - 1
            if verb >= 0 and sentence.upos[verb] == "VERB":
                yield Target(i, "no", verb)


def pp_attachment(sentence: Sentence, options: Options) -> Iterator[Target]:
    """Each prepositional phrase with its own verb, and with every other verb of the sentence."""
    verbs = [i for i, tag in enumerate(sentence.upos) if tag == "VERB"]
    for i, (relation, head) in enumerate(zip(sentence.relations, sentence.heads, strict=True)):
        if relation.startswith("obl") and len(verbs) > 1 and head - 1 in verbs:
            cases = [d for d in sentence.dependents(i) if sentence.relations[d] == "case" and d < i]
            if cases:
                phrase = f"{sentence.words[cases[0]]} {sentence.words[i]}"
                yield from (Target(i, "yes" if v == head - 1 else "no", v, phrase) for v in verbs)


def passive(sentence: Sentence, options: Options) -> Iterator[Target]:
    for i, lemma in enumerate(sentence.lemmas):
        if lemma == options["lemma"]:
            yield Target(i, "yes" if sentence.relations[i] == "aux:pass" else "no")


BUILDERS: dict[str, Callable[[Sentence, Options], Iterator[Target]]] = {
    builder.__name__: builder
    for builder in (feature, subject_object, particle, pp_attachment, passive)
}
NEEDS = {"feature": ("target", "feature"), "particle": ("forms",), "passive": ("lemma",)}
