"""Read CoNLL-U, CoNLL-U Plus, CoNLL-X and CoreNLP's CoNLL, and write CoNLL-U.

Lines are split here and not by `conllu.parse`, which reports no line numbers and takes two spaces
inside a word for a column break.
"""

import hashlib
import os
import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import regex

from helpers.library.corpus import spacing
from helpers.library.corpus.scheme import UPOS_OF_PENN
from helpers.library.corpus.sentence import Row, Sentence, tree_fault
from helpers.library.corpus.text import MAX_WORDS, in_parts, read_bytes
from helpers.library.errors import InputError
from helpers.library.store import atomic, cache

SUFFIXES = (".conllu", ".conll", ".conllx")
UPOS = "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X".split()

Block = list[tuple[int, str]]  # the numbered lines of one sentence

_WORTH_KEEPING = range(1 << 19, 1 << 25)  # bytes; storing a larger file would double its memory
_FIELDS = "ID FORM LEMMA UPOS XPOS FEATS HEAD DEPREL DEPS MISC".split()
_CORENLP = "ID FORM LEMMA XPOS NER HEAD DEPREL".split()
_DECLARED = re.compile(r"#\s*global\.columns\s*=(.*)")
_EXTRA = re.compile(r"[0-9]{1,6}[-.][0-9]{1,6}")
_NUMBER = re.compile(r"-?[0-9]{1,9}")
_COMMENT = re.compile(r"#\s*(sent_id|text)\s*=\s*(.*)")
_CATEGORY = re.compile(r"(?:^|\|)CCG=([^|]+)")


def universal_tag(coarse: str, fine: str) -> str:
    """The UPOS tag, read from the Penn tag where a file has none of its own."""
    return coarse if coarse in UPOS else UPOS_OF_PENN.get(fine, UPOS_OF_PENN.get(coarse, coarse))


def is_penn_tag(tag: str) -> bool:
    return tag in UPOS_OF_PENN or tag in ("FW", "LS", "SYM")


def _blocks(parts: Iterable[str]) -> Iterator[Block]:
    block = []
    lines = (line for part in parts for line in part.removesuffix("\n").split("\n"))
    for number, line in enumerate(lines, 1):
        if line.strip():
            block.append((number, line.strip(" \t")))
        elif block:
            yield block
            block = []
    if block:
        yield block


def _cells(line: str) -> list[str]:
    """Most cells repeat, so each distinct one is kept once."""
    cells = line.split("\t") if "\t" in line else line.split()
    return list(map(sys.intern, [cell or "_" for cell in cells] if "" in cells else cells))


def _columns(block: Block, source: object, so_far: list[str] | None) -> list[str] | None:
    """The columns from this block on: as declared, or going by the file's first word."""
    for number, line in block:
        if declared := _DECLARED.fullmatch(line):
            names = declared[1].upper().split()
            if not {"ID", "FORM"} <= set(names):
                raise InputError(f"{source}, line {number}: global.columns must name ID and FORM.")
            return names
        if not line.startswith("#"):
            return so_far or (_CORENLP if len(_cells(line)) == len(_CORENLP) else _FIELDS)
    return so_far


def _row(cells: list[str], columns: list[str]) -> list[str] | None:
    """The ten cells of CoNLL-U, or None if the line does not fit the columns."""
    if columns == _FIELDS and len(cells) in (8, 10):
        return cells + ["_"] * (10 - len(cells))
    if len(cells) != len(columns):
        return None
    named = dict(zip(columns, cells, strict=True))
    if named.get("DEPREL") == "ROOT":
        named["DEPREL"] = "root"
    return [named.get(name, "_") for name in _FIELDS]


def _attach_punctuation(sentence: Sentence) -> None:
    """Some parsers leave punctuation as further roots. Hang it from the real one."""
    roots = [i for i, head in enumerate(sentence.heads) if head == 0]
    marks = [
        i
        for i in roots
        if sentence.upos[i] == "PUNCT" or regex.fullmatch(r"\p{P}+", sentence.words[i])
    ]
    real = next((i for i in roots if i not in marks), None)
    for i in marks:
        if real is None:
            real = i
        else:
            sentence.heads[i] = real + 1
            sentence.relations[i] = "punct"


def _sentence(block: Block, columns: list[str], source: object, default_id: str) -> Sentence | None:
    comments = [line for _, line in block if line.startswith("#") and not _DECLARED.match(line)]
    named = {m[1]: m[2] for m in map(_COMMENT.fullmatch, comments) if m}
    name = named.get("sent_id") or default_id

    def fault(number: int, cause: str) -> InputError:
        return InputError(f"{source}, line {number}, sentence {name!r}: {cause}.")

    rows: list[list[str]] = []
    numbers: list[int] = []
    extras: dict[int, list[str]] = {}
    for number, line in block:
        if line.startswith("#"):
            continue
        cells = _cells(line)
        row = _row(cells, columns)
        if row is None:
            cause = f"expected {len(columns)} tab-separated columns and found {len(cells)}"
            raise fault(number, cause)
        if row[0] == str(len(rows) + 1):
            rows.append(row)
            numbers.append(number)
        elif _EXTRA.fullmatch(row[0]):
            extras[number] = row
        else:
            hint = "; is a blank line missing between sentences" if row[0] == "1" else ""
            raise fault(number, f"expected word {len(rows) + 1} and found {row[0]!r}{hint}")
        if len(rows) > MAX_WORDS:
            raise fault(number, f"the sentence is over the limit of {MAX_WORDS} words")
    for number, extra in extras.items():
        first, last = map(int, re.split("[-.]", extra[0]))
        if not (1 <= first < last <= len(rows) if "-" in extra[0] else first <= len(rows) > 0):
            raise fault(number, f"{extra[0]} does not lie within the sentence's {len(rows)} words")
    if not rows:
        return None
    unparsed = all(row[6] == "_" for row in rows) or all(row[6:8] == ["0", "_"] for row in rows)
    for number, row in zip(numbers, rows, strict=True):
        if not unparsed and not _NUMBER.fullmatch(row[6]):
            raise fault(number, f"the head {row[6]!r} is not a number")
        if row[8].isdigit():  # CoNLL-X keeps a projective head and relation in the last columns
            row[8:] = ["_", "_"]
    spacing.restore(rows, list(extras.values()), named.get("text", ""))
    _, words, lemmas, upos, xpos, feats, heads, relations, deps, misc = map(
        list, zip(*rows, strict=True)
    )
    sentence = Sentence(
        name,
        words,
        [0 if unparsed else int(head) for head in heads],
        relations,
        lemmas,
        list(map(universal_tag, upos, xpos)),
        xpos,
        feats,
        deps,
        misc,
        categories=[m[1] if "CCG=" in c and (m := _CATEGORY.search(c)) else "_" for c in misc],
        extras=tuple(map(tuple, extras.values())),
        comments=tuple(line for line in comments if not _COMMENT.fullmatch(line)),
    )
    if not unparsed:
        _attach_punctuation(sentence)
        if problem := tree_fault(sentence.heads):
            raise fault(numbers[problem[0]], problem[1])
    return sentence


def _settle_chains(sentences: list[Sentence]) -> None:
    """Whether heads that count up are a tree shows in the rest of the file, at any length."""
    chains = [s for s in sentences if s.counts_up]
    if len(chains) == len(sentences):
        if not all(s.has_tree for s in chains):  # a tagger wrote the file
            for sentence in chains:
                if sentence.has_tree:
                    sentence.heads = [0] * len(sentence)
    elif any(s.has_tree and not s.counts_up and set(s.relations) == {"_"} for s in sentences):
        for sentence in chains:  # trees without labels, of which a few are chains
            if not sentence.has_tree:
                sentence.relations[0] = "root"


def parse_treebank(text: str | Iterable[str], source: object = "text") -> list[Sentence]:
    """The sentences of a text, which may come in runs of whole lines."""
    stem = Path(str(source)).name.split(".")[0].replace(" ", "_")
    sentences: list[Sentence] = []
    columns = None
    for block in _blocks([text] if isinstance(text, str) else text):
        columns = _columns(block, source, columns)
        if sentence := _sentence(block, columns or _FIELDS, source, f"{stem}-{len(sentences) + 1}"):
            sentences.append(sentence)
    if not sentences:
        raise InputError(f"{source} holds no sentences.")
    blank = sum(sentence.words.count("_") for sentence in sentences)
    total = sum(map(len, sentences))
    if blank > max(1, total / 2):
        share = "every word is" if blank == total else "most words are"
        raise InputError(
            f"{source}: {share} `_`, because the treebank comes without its text. Its README "
            "says how to add the words; name the folder that holds the result."
        )
    _settle_chains(sentences)
    return sentences


def files_in(folder: Path, suffixes: tuple[str, ...] = SUFFIXES) -> list[Path]:
    """The visible files below a folder that end in one of the suffixes, gzipped or not.

    A UD repository keeps drafts and copies of its sentences in not-to-release, which is skipped.
    """
    return sorted(
        path
        for path in folder.rglob("*")
        if path.name.lower().removesuffix(".gz").endswith(suffixes)
        and "not-to-release" not in path.relative_to(folder).parts
        and not any(part.startswith(".") for part in path.relative_to(folder).parts)
    )


def _read_file(path: Path, encoding: str) -> list[Sentence]:
    content = read_bytes(path)

    def parse() -> list[Sentence]:
        return parse_treebank(in_parts(content, path, encoding), path)

    if len(content) not in _WORTH_KEEPING:
        return parse()
    checksum = hashlib.sha256(content).hexdigest()
    return cache.remember_records("sentences-1", Sentence, [checksum, encoding, path.name], parse)


def read_treebank(path: str | os.PathLike[str], *, encoding: str = "") -> list[Sentence]:
    """The sentences of a CoNLL-U or CoNLL-X file or folder, gzipped or not."""
    path = Path(path)
    files = files_in(path) if path.is_dir() else [path]
    if not files:
        raise InputError(f"{path} holds no file ending in {', '.join(SUFFIXES)}.")
    return [s for file in files for s in _read_file(file, encoding)]


def _place(row: Row) -> tuple[int, int]:
    """A range comes before its first word, and an empty node after the word it is numbered by."""
    first, *rest = map(int, re.split("[-.]", row[0]))
    return first, -1 if "-" in row[0] else sum(rest)


def format_treebank(sentences: Iterable[Sentence]) -> str:
    blocks = []
    for s in sentences:
        ids = [str(i + 1) for i in range(len(s))]
        heads = ["_"] * len(s) if s.heads.count(0) == len(s) > 1 else list(map(str, s.heads))
        columns = (ids, s.words, s.lemmas, s.upos, s.xpos, s.feats, heads, s.relations, s.deps)
        rows = [*zip(*columns, s.misc, strict=True), *s.extras]
        lines = map("\t".join, sorted(rows, key=_place) if s.extras else rows)
        named = [f"# sent_id = {s.id}" if s.id else "# sent_id", f"# text = {s.text}"]
        blocks.append("\n".join([*s.comments, *named, *lines, "\n"]))
    return "".join(blocks)


def write_treebank(sentences: Iterable[Sentence], path: str | os.PathLike[str]) -> None:
    """Write sentences as CoNLL-U, with their multiword tokens and empty nodes."""
    atomic.write(Path(path), format_treebank(sentences))
