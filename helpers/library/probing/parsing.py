"""From a sentence to the tree that a probe reads in it, and to a picture of that tree."""

import unicodedata
from functools import cache
from typing import Any, overload

import numpy as np

from helpers.library.corpus import given, languages
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import InputError, require_known
from helpers.library.probing import trees
from helpers.library.probing.probe import Probe, load_probe
from helpers.library.probing.scoring import decoded
from helpers.library.store import paths

_OTHER_PROBE = (
    "Name its `language`, as in language='ru'. Or fit a probe on its treebank, with "
    "fit_probe(..., kind='labelled'), and pass that as `probe`."
)


@cache
def shipped(kind: str) -> Probe:
    """A probe for bert-base-cased that comes with the package, at the layer chosen on dev."""
    [depth] = paths.PROBES.glob("*-depth-*.safetensors")
    return load_probe(depth.with_name(depth.name.replace("depth", kind)))


@cache
def multilingual() -> Probe:
    """Chapter 16's labelled probe for all its languages, on the model and layer chosen on dev."""
    return load_probe(paths.PROBES / "languages" / "labelled.safetensors")


def _is_punctuation(sentence: Sentence, i: int) -> bool:
    if sentence.upos[i] != "_":
        return sentence.upos[i] == "PUNCT"
    return all(unicodedata.category(letter).startswith("P") for letter in sentence.words[i])


def _rooted(sentence: Sentence, distances: np.ndarray, depths: np.ndarray) -> Sentence:
    """The minimum spanning tree of the words. Each punctuation mark hangs from its nearest word."""
    positions = range(len(sentence))
    words = [i for i in positions if not _is_punctuation(sentence, i)] or list(positions)
    heads = trees.rooted(trees.spanning_edges(distances, words), depths) or {words[0]: -1}
    marks = {i: words[distances[i, words].argmin()] for i in positions if i not in heads}
    heads |= marks
    return sentence.with_tree(
        [heads[i] + 1 for i in positions],
        ["punct" if i in marks else "dep" if heads[i] >= 0 else "root" for i in positions],
    )


@overload
def parse(  # type: ignore[overload-overlap]
    sentence: str | Sentence,
    *,
    language: str = "",
    probe: Probe | None = None,
    depth: Probe | None = None,
) -> Sentence: ...
@overload
def parse(
    sentence: given.Sentences,
    *,
    language: str = "",
    probe: Probe | None = None,
    depth: Probe | None = None,
) -> list[Sentence]: ...
def parse(
    sentence: Any, *, language: str = "", probe: Probe | None = None, depth: Probe | None = None
) -> Any:
    """The sentence with the `.heads` and `.relations` that a probe reads. A list gives a list.

    A `Sentence` keeps its words. The default is a labelled probe for English, which needs no
    corpus and names universal relations, without subtypes. Another `language`, such as "ru", has
    its own words and a multilingual probe; "xx" is any that has no code here.

    A probe of distances knows no
    direction: its tree is rooted at the word that the probe `depth` finds shallowest or, without
    one, at the word closest to all the others.
    """
    if isinstance(sentence, str | Sentence):
        return parse([sentence], language=language, probe=probe, depth=depth)[0]
    sentence = given.listed(sentence)
    require_known(language or "en", [*languages.NAMES, languages.OTHER], "language code")
    if probe is None and language not in ("", "en"):
        probe = multilingual()
    elif probe is None:
        given.require_english(sentence, _OTHER_PROBE)
        probe = shipped("labelled" if depth is None else "distance")
    if not isinstance(probe, Probe):
        raise InputError(f"Expected a probe from fit_probe or load_probe, not {probe!r}.")
    if depth is not None and getattr(depth, "kind", None) != "depth":
        raise InputError('`depth` takes a depth probe, from fit_probe(..., kind="depth").')
    if probe.kind == "depth":
        raise InputError("A depth probe finds no edges. Pass it as `depth`, beside another probe.")
    if probe.directed and depth:
        raise InputError(f"A {probe.kind} probe finds its own root. Leave out `depth`.")
    sentences = given.as_sentences(
        sentence, language or ("en" if probe.english else languages.guess(sentence))
    )
    if probe.directed:
        return decoded(probe, sentences)
    distances = probe.read(sentences)
    depths = depth.read(sentences) if depth else [matrix.sum(1) for matrix in distances]
    return list(map(_rooted, sentences, distances, depths))


def draw(
    sentence: str | Sentence, predicted: Sentence | None = None, *, relations: bool = True
) -> Any:
    """A sentence's tree as an Altair chart, which saves as SVG, PNG or PDF. Text is parsed first.

    A `predicted` tree of the same words goes below them, with its wrong edges dashed and a count of
    the edges that it finds, in either direction. A twin's new words are bold.
    """
    from helpers.library.pictures import arcs, style

    [tree] = given.listed([sentence])
    tree = parse(tree) if isinstance(tree, str) else tree
    if predicted is not None and not isinstance(predicted, Sentence):
        raise InputError("`predicted` takes one Sentence, as `parse` gives for one sentence.")
    if predicted and len(predicted) != len(tree):
        raise InputError(f"The two trees have {len(tree)} and {len(predicted)} words.")
    heads = {i: head - 1 for i, head in enumerate(predicted.heads) if head} if predicted else {}
    below = {trees.edge(*pair) for pair in heads.items()}
    named = [own for own in (tree, predicted) if own and relations]
    rows = arcs.tree_rows(
        tree,
        below,
        heads=heads,
        labels=predicted.relations if predicted and relations else (),
        new=tree.replaced,
        places=arcs.word_places(tree.words, labelled=named),
        labelled=relations,
    )
    return style.themed(arcs.draw(rows)).properties(description=tree.text)
