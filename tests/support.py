"""What several test files share."""

import ast
import re
import subprocess
import sys
from itertools import permutations
from pathlib import Path
from types import ModuleType

import nbformat
from hypothesis import strategies as st

from helpers.library.corpus.sentence import Sentence

ROOT = Path(__file__).resolve().parent.parent
INPUTS = ROOT / "tests" / "inputs"
MIRROR = ROOT.parent / "shared" / "corpora"
COMMAND = [sys.executable, "-m", "helpers"]


def tree(text):
    """A sentence from entries of the form word/UPOS/head/relation[/XPOS[/lemma]]."""
    rows = [(entry.split("/") + ["_", "_"])[:6] for entry in text.split()]
    words, upos, heads, relations, xpos, lemmas = map(list, zip(*rows, strict=True))
    return Sentence.of(
        words, list(map(int, heads)), "t", upos=upos, relations=relations, xpos=xpos, lemmas=lemmas
    )


def agreeing(nouns="key door pilot guard river table book road"):
    """Sentences such as "The keys near the door are old.", with tags, features and trees."""
    found = []
    for noun, other in permutations(nouns.split(), 2):
        number, ending, verb = [("Sing", "", "is"), ("Plur", "s", "are")][len(found) % 2]
        sentence = tree(
            f"The/DET/2/det/DT/the {noun}{ending}/NOUN/7/nsubj/NN/{noun} near/ADP/5/case/IN/near"
            f" the/DET/5/det/DT/the {other}/NOUN/2/nmod/NN/{other} {verb}/AUX/7/cop/VBZ/be"
            " old/ADJ/0/root/JJ/old ./PUNCT/7/punct/./."
        )
        the, finite = "Definite=Def", "Mood=Ind|Tense=Pres"
        sentence.feats = [the, f"Number={number}", "_", the, "Number=Sing", finite, "_", "_"]
        sentence.id = str(len(found))
        found.append(sentence)
    return found


@st.composite
def heads(draw, most=12):
    order = draw(st.permutations(range(draw(st.integers(1, most)))))
    found = [0] * len(order)
    for i, word in enumerate(order[1:], 1):
        found[word] = order[draw(st.integers(0, i - 1))] + 1
    return found


def colorless(*arguments, **options):
    return subprocess.run(
        [*COMMAND, *map(str, arguments)], capture_output=True, text=True, **options
    )


def parameters(**given):
    return [word for name, value in given.items() for word in ("-p", f"{name}={value}")]


def definitions(chapter, name):
    """A chapter's imports, with the functions and constants of the cell that defines `name`."""
    [path] = (ROOT / "notebooks").glob(f"{chapter:02}_*.ipynb")
    kept = []
    for source in (c.source for c in nbformat.read(path, 4).cells if c.cell_type == "code"):
        for node in ast.parse(source).body:
            text = ast.get_source_segment(source, node)
            defines = f"def {name}(" in source and re.match(r"def |[A-Z_]+ = ", text)
            kept += [text] if defines or isinstance(node, ast.Import | ast.ImportFrom) else []
    return "\n".join(kept) + "\n"


def defined_with(chapter, name):
    module = ModuleType(name)
    exec(definitions(chapter, name), vars(module))
    return module
