"""What a reader types into an explorer: its tree, and what the explorer should say about it."""

from collections.abc import Iterator, Sequence

import regex

from helpers.library.corpus import given
from helpers.library.corpus.languages import NAMES, is_english, other_language
from helpers.library.corpus.sentence import Sentence
from helpers.library.errors import InputError

LONGEST = 60  # words
NOTHING_TO_REPLACE = (
    "Nothing in this sentence can be replaced, so it has no twin. That takes a common noun, verb, "
    "adjective or adverb, and other words in the bank that fit its place."
)
# A word, the stop after it, any closing quotes, and the first letter of what follows.
_STOP = regex.compile(
    r"(?<![\w.])((?:\w|\.(?=\w))*+)(\.(?!\.)|[!?।。！？]++)([\p{Pi}\p{Pf}\"')]*+)(?=\W*+(\w))"
)


def check_length(text: str) -> None:
    if not regex.search(r"\w", text):
        raise InputError("Type a sentence, and press Enter.")
    count = len(text.split())
    if count > LONGEST or (count := len(given.as_sentences([text])[0])) > LONGEST:
        raise InputError(f"That is {count:,} words. Type one sentence of at most {LONGEST}.")


def count_sentences(text: str) -> int:
    """A stop after an abbreviation, an initial, an ordinal or a quoted cry ends no sentence."""
    from spacy.lang import de, en, es

    listed = en.TOKENIZER_EXCEPTIONS | de.TOKENIZER_EXCEPTIONS | es.TOKENIZER_EXCEPTIONS
    count = 1
    for word, stop, quotes, following in _STOP.findall(text):
        if stop == ".":
            is_short = regex.fullmatch(r"\d{1,2}|(.*\.)?\p{L}", word)
            count += word == "I" or not (is_short or f"{word}." in listed)
        else:
            count += not (quotes and following.islower())
    return count


def doubts(text: str, examples: Sequence[Sentence], language: str = "") -> Iterator[str]:
    """Why the result for a text may mislead. It is refused if it is clearly not in `language`.

    Without that code, the language is the examples'. Any but English is then only a guess.
    """
    if (count := count_sentences(text)) > 1:
        yield f"This looks like {count} sentences. They are read as one, so try one at a time."
    if language not in NAMES and (not examples or is_english(examples)):
        language = "en"
    if other := other_language(text, language):
        raise InputError(
            f"This looks like {other}, not {NAMES[language]}. Type a sentence in {NAMES[language]}."
            " For another language, run a chapter on its treebank or choose a task in it."
        )
    if language not in NAMES:
        usual = other_language(" ".join(example.text for example in examples[:20]))
        if any(other_language(text, code) for code, name in NAMES.items() if name == usual):
            yield "This does not look like the treebank's language, so the result may mean little."


def remarks(text: str, examples: Sequence[Sentence] = ()) -> Iterator[str]:
    """An explorer's checks and `doubts`, for a text that is not one of its examples."""
    if not any(example.text == text for example in examples):
        check_length(text)
        yield from doubts(text, examples)


def tree(text: str, examples: Sequence[Sentence], parser: str | None) -> Sentence:
    """An example's own tree, or spaCy's."""
    if known := next((s for s in examples if s.text == text), None):
        return known
    if not parser:
        raise InputError("There is no parser for this language. Set `parser` to a spaCy model.")
    return given.with_trees([text], parser)[0]


def no_twin(condition: str) -> str:
    """Why a twin came out the same as its original."""
    if condition == "shuffled":
        return "Shuffling left these words in their order. Try a longer sentence."
    return NOTHING_TO_REPLACE
