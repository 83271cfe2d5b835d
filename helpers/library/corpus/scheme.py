"""Convert spaCy's English trees to the shape of Universal Dependencies, by a few rules.

The result is approximate: content words become the heads, and relations get their UD names.
"""

from dataclasses import replace

import yaml

from helpers.library.corpus.sentence import Sentence
from helpers.library.store import paths

_SCHEMES = yaml.load((paths.DATA / "schemes.yaml").read_bytes(), yaml.BaseLoader)
_RENAMED = _SCHEMES["relations"]
UPOS_OF_PENN = {tag: upos for upos, tags in _SCHEMES["tags"].items() for tag in tags.split()}


def to_ud(sentence: Sentence) -> Sentence:
    tree = replace(sentence, heads=list(sentence.heads), relations=list(sentence.relations))
    heads, relations, upos = tree.heads, tree.relations, tree.upos

    def children(word: int, *names: str) -> list[int]:
        return [child for child in tree.dependents(word) if relations[child] in names]

    def promote(child: int, word: int, relation: str, demoted: str) -> None:
        """`child` takes over the place and the dependents of its head `word`."""
        for other in tree.dependents(word):
            heads[other] = child + 1
        heads[child], relations[child] = heads[word], relation
        heads[word], relations[word] = child + 1, demoted

    for word in range(len(tree)):
        if relations[word] in ("prep", "agent", "dative"):
            nominal = upos[heads[word] - 1] in ("NOUN", "PROPN", "PRON", "NUM", "DET")
            if found := children(word, "pobj"):
                promote(found[0], word, "nmod" if nominal else "obl", "case")
            elif found := children(word, "pcomp"):
                promote(found[0], word, "acl" if nominal else "advcl", "mark")
    for word in range(len(tree)):
        if tree.lemmas[word] == "be" and not children(word, "expl"):
            found = children(word, "attr", "acomp") or children(word, "obl")
            if found:
                promote(found[0], word, relations[word], "cop")
    for word in range(len(tree)):
        head = heads[word] - 1
        if relations[word] == "cc" and (later := [c for c in children(head, "conj") if c > word]):
            heads[word] = later[0] + 1
        elif relations[word] == "aux" and tree.xpos[word] == "TO":
            relations[word] = "mark"
    for word in range(len(tree)):
        if relations[word] == "conj" and relations[heads[word] - 1] == "conj":
            heads[word] = heads[heads[word] - 1]
    return replace(tree, relations=[_RENAMED.get(name, name) for name in relations])
