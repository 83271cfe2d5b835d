"""The live form in which a reader asks a grammatical question about a word of their sentence."""

import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

import altair as alt
import ipywidgets as widgets
import pandas as pd
import regex
from scipy.special import softmax

from helpers.library.errors import InputError
from helpers.library.pictures import style
from helpers.library.prompting import prompts
from helpers.library.prompting.asking import HeldOut, held_out
from helpers.library.prompting.items import occurrences
from helpers.library.prompting.methods import Asking
from helpers.library.prompting.pet import PatternModel
from helpers.library.prompting.task_file import check_pattern
from helpers.library.prompting.tasks import Task
from helpers.machinery.display import page, typed
from helpers.machinery.display.controls import Busy, Caption, Panel, Verdict
from helpers.machinery.display.plain_text import on_enter, paragraphs

MAX_WORDS = 100  # each becomes a button
KEPT = 3  # models in memory; a fine-tuned one takes about 100 MB
_WORD = regex.compile(r"\w+(?:['’ʼ-]\w+)*")
_TARGETS = {"NOUN": "nouns", "finite_verb": "finite verbs"}


class Example(NamedTuple):
    sentence: str
    word: str
    other: str = ""  # the verb, in a question about two words


def _normal(text: str) -> str:
    return unicodedata.normalize("NFC", text.strip())


def feature_name(task: Task) -> str:
    return page.task_name(task.name, task.language)


def as_read(pattern: str, item: Any) -> str:
    return f"It read: {'[MASK]'.join(prompts.fill(pattern, item))}"


def record(dev: HeldOut) -> str:
    """How far a way of asking can be trusted."""
    score = dev.accuracy
    spread = "" if pd.isna(score.low) else f" (95% interval {score.low:.0%} to {score.high:.0%})"
    verdict = "" if dev.beats_guessing else " The model is not clearly better: do not trust it."
    return (
        f"Asked like this, the model is right on {score.value:.0%} of {dev.items} held-out"
        f" items{spread}. Always giving the commonest label gets {dev.majority:.0%}.{verdict}"
    )


def bars(data: pd.DataFrame, more: Sequence[Any] = ()) -> Any:
    """A bar for each `label`, as long as its `probability`."""
    share = alt.X("probability:Q", title="Probability among these").scale(domain=[0, 1])
    base = alt.Chart().encode(
        x=share.axis(format=".0%", tickCount=4),
        y=alt.Y("label:N", title=None),
        tooltip=["label:N", alt.Tooltip("probability:Q", title="probability", format=".1%")],
    )
    numbers = base.mark_text(align="left", dx=4, color=style.INK).encode(
        text=alt.Text("probability:Q", format=".0%")
    )
    chart = alt.layer(base.mark_bar(color=style.BLUE), numbers, *more, data=data)
    return chart.properties(width=style.WIDTH - 120, height=alt.Step(26))


class QuestionForm(Panel):
    """Loads and trains only when the reader presses Ask. What is ready answers at once.

    With `own_patterns` the reader may try ways that fail. Without, it refuses where `ask` does.
    """

    def __init__(
        self,
        tasks: Sequence[Task],
        asking: Callable[[Task], Asking],
        example: Callable[[Task], Example],
        *,
        own_patterns: bool,
    ) -> None:
        super().__init__(self._answer, "Ask")
        self._tasks = {feature_name(task): task for task in tasks}
        self._asking, self._example, self._own_patterns = asking, example, own_patterns
        self._askings: dict[str, Asking] = {}
        self._ready: dict[tuple[str, str, bool], tuple[PatternModel, HeldOut]] = {}
        self._is_changing = False
        self._shown_example = Example("", "")

        wide = {"layout": {"width": "95%", "max_width": "720px"}}
        self.feature = widgets.Dropdown(options=list(self._tasks), description="Feature")
        self.sentence = widgets.Text(description="Sentence", **wide)
        self.word = widgets.ToggleButtons(style={"button_width": "auto"})
        self.phrase = widgets.Text(description="Or type it", placeholder="a phrase of the sentence")
        self.verb = widgets.Dropdown(description="Verb")
        self.way = widgets.Dropdown(description="Ask with", **wide)
        self.pattern = widgets.Text(description="Pattern", **wide)
        self.trained = widgets.Checkbox(True, description="Fine-tune first")

        label = widgets.Label("Word", layout={"min_width": "84px", "justify_content": "flex-end"})
        label.layout.display = "flex"
        self.button.layout.margin = "4px 0 4px 90px"
        rows = [self.feature, self.sentence, widgets.HBox([label, self.word])]
        if own_patterns:
            rows += [self.phrase, self.verb, self.way, self.pattern, self.trained]
        self.children = [*rows, *self.results]

        self._follow(self.feature, self._offer_feature)
        self._follow(self.way, self._offer_pattern)
        self._follow(self.sentence, self._offer_words)
        self._follow(self.phrase, lambda: self._offer_words(_normal(self.phrase.value)))
        for control in (self.word, self.verb, self.trained, self.pattern):
            self._follow(control, lambda: None)
        for box in (self.sentence, self.phrase, self.pattern):
            on_enter(box, self.redraw)
        self._change(self._offer_feature, typing=False)

    @property
    def task(self) -> Task:
        return self._tasks[self.feature.value]

    @property
    def _choice(self) -> tuple[str, str, bool]:
        return self.feature.value, self.pattern.value, self.trained.value

    def _follow(self, control: Any, offer: Callable[[], None]) -> None:
        control.observe(lambda _: self._change(offer, isinstance(control, widgets.Text)), "value")

    def _change(self, offer: Callable[[], None], typing: bool) -> None:
        """Bring the other controls into line, and leave no answer to an earlier question."""
        if self._is_changing:
            return
        self._is_changing = True
        try:
            offer()
        finally:
            self._is_changing = False
        self.verb.layout.display = None if "{other}" in self.pattern.value else "none"
        if self._choice in self._ready and not typing:
            self.redraw()
        else:
            self.clear()
            self.picture.outputs = ()
            self.status.value = paragraphs(self._invitation())

    def _invitation(self) -> str:
        if self._choice in self._ready:
            return "Choose a word, or press Ask."
        if not self.trained.value:
            return "Press Ask. Without fine-tuning, expect little more than a guess."
        return (
            "Choose a word and press Ask. The first question of this kind fine-tunes the model on"
            f" {self.feature.value}, which takes about a minute, after any downloads."
        )

    def _offer_feature(self) -> None:
        """The feature's own patterns, and its example unless the reader has typed a sentence."""
        task, place = self.task, self.way.index or 0
        patterns = list(dict.fromkeys([task.before, task.in_place, *task.patterns]))
        self.way.options = [(prompts.sketch(pattern), pattern) for pattern in patterns]
        self.way.index = min(place, len(patterns) - 1)
        self._offer_pattern()
        example, before = self._example(task), self._shown_example
        if self.sentence.value.strip() in ("", before.sentence) and example != before:
            self._shown_example = example
            self.sentence.value = example.sentence
            self.phrase.value = (
                "" if example.word in _WORD.findall(example.sentence) else example.word
            )
            self._offer_words(example.word)
            self.verb.value = example.other or self.verb.value

    def _offer_pattern(self) -> None:
        self.pattern.value = self.way.value

    def _offer_words(self, wanted: str = "") -> None:
        """A button for each word, so that a repeated word is chosen by its place."""
        text, phrase = _normal(self.sentence.value), _normal(self.phrase.value)
        matches = [*_WORD.finditer(text), *(occurrences(text, phrase) if phrase else [])]
        spans = list(dict.fromkeys(match.span() for match in matches))[:MAX_WORDS]
        words = [text[start:end] for start, end in spans]
        labels = [
            f"{word} ({words[: i + 1].count(word)})" if words.count(word) > 1 else word
            for i, word in enumerate(words)
        ]
        # A choice survives an edit only if the same word is still there to be chosen.
        chosen = [label for label, word in zip(labels, words, strict=True) if word == wanted]
        chosen += [label for label in labels if label == self.word.label and not wanted]
        self.word.index = None
        self.word.options = list(zip(labels, spans, strict=True))
        self.word.index = labels.index(chosen[0]) if chosen else None
        verb = self.verb.value
        self.verb.options = list(dict.fromkeys(words))
        self.verb.value = verb if verb in words else None

    def _item(self, text: str) -> pd.DataFrame:
        count = len(_WORD.findall(text))
        if not count:
            raise InputError("Type a sentence first.")
        if count > MAX_WORDS:
            raise InputError(f"That is {count} words. Type one sentence of at most {MAX_WORDS}.")
        if self.word.value is None:
            raise InputError("Choose the word to ask about, by pressing it.")
        if "{other}" in check_pattern(self.pattern.value) and not self.verb.value:
            raise InputError("This pattern names a verb too. Choose it under Verb.")
        start, end = self.word.value
        row = {"sentence": text, "word": text[start:end], "start": start, "end": end}
        return pd.DataFrame([row | {"other": self.verb.value or ""}])

    def _prepare(self, asking: Asking) -> Iterator[Any]:
        feature, pattern, trained = self._choice
        yield Busy(f"Loading {asking.model.label}, which is a download the first time")
        asking.model.masked_lm()
        # Only the usual pattern's weights are worth their room in the cache.
        asker = replace(asking.through(pattern, trained=trained), keep=pattern == self.task.before)
        if trained:
            items = len(asking.data.train)
            yield Busy(f"Fine-tuning on {items} items of {feature}, about a minute the first time")
            asker.network  # noqa: B018
        yield Busy(f"Testing it on {len(asking.data.dev)} held-out items")
        self._ready[self._choice] = asker, held_out(asker)
        self._ready = dict(list(self._ready.items())[-KEPT:])

    def _answer(self) -> Iterator[Any]:
        text = _normal(self.sentence.value)
        item, feature = self._item(text), self.feature.value
        if feature not in self._askings:
            yield Busy(f"Reading the items for {feature}, after any downloads")
            self._askings[feature] = self._asking(self.task)
        yield from typed.doubts(text, self._askings[feature].data.pool, self.task.language)
        if self._choice not in self._ready:
            yield from self._prepare(self._askings[feature])
        asker, dev = self._ready[self._choice]
        if not (dev.beats_guessing or self._own_patterns):
            raise InputError(f"{record(dev)} So it gives no answer. Choose another feature.")
        shares = softmax(asker.ask(item)[0].astype(float))
        label = asker.data.labels[shares.argmax()]
        yield Verdict(f"{feature} of “{self.word.label}”: the model says {label}.")
        yield bars(pd.DataFrame({"label": asker.data.labels, "probability": shares}))
        read = as_read(asker.pattern, next(item.itertuples()))
        yield from map(Caption, (read, record(dev), self._caveat()))

    def _caveat(self) -> str:
        if not self.trained.value:
            return "This model has not been fine-tuned."
        kind = _TARGETS.get(self.task.options.get("target", ""))
        learnt = f"It learnt from {kind}, but gives any word a label. " if kind else ""
        return f"{learnt}A fine-tuned model is often sure of itself when it is wrong."
