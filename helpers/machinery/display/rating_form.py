"""The form in which a rater answers a survey."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import ipywidgets as widgets
import pandas as pd

from helpers.library.anomaly import ratings
from helpers.library.errors import InputError
from helpers.machinery.display.plain_text import on_enter, paragraphs

PAUSE = 0.6  # seconds for which a rated pair stays: longer than any double click


class RatingForm(widgets.VBox):
    """Shows one pair at a time, and saves each answer at once.

    Each pair comes with buttons of its own. A click that reaches the kernel late was made on
    buttons that have gone since, and so cannot rate the pair that followed.
    """

    def __init__(self, form: pd.DataFrame, folder: Path) -> None:
        self._form, self._folder = form, folder
        self._pairs: list[str] = form.pair.tolist()
        self._place = 0  # of the pair on screen; one past the last when all are rated
        self._buttons: list[widgets.Button] = []
        self._pressed_enter = False  # a browser reports the key first, and then the new name

        # Sent once, on leaving the box: a busy kernel could get a click before the last letters.
        self.rater = widgets.Text("rater-1", description="Your name", continuous_update=False)
        if len(begun := ratings.rater_files(folder)) == 1:
            self.rater.value = begun[0].stem
        self.keypad = widgets.Text(placeholder="Or click here, and rate with the keys 1 to 5")
        self.keypad.observe(self._typed, "value")
        self.saved = widgets.Dropdown(
            description="Saved raters", style={"description_width": "8em"}
        )
        self.back = widgets.Button(description="Back", layout={"width": "6em"})
        self.forward = widgets.Button(description="Next", layout={"width": "6em"})
        self.card, self.status, self.file = widgets.VBox(), widgets.HTML(), widgets.HTML()
        who = widgets.HBox([self.rater, self.saved], layout={"flex_flow": "row wrap"})
        task = widgets.HTML(paragraphs(ratings.INSTRUCTIONS))
        steps = widgets.HBox([self.back, self.forward, self.keypad])
        super().__init__([who, task, self.card, steps, self.status, self.file])

        self.rater.observe(self._renamed, "value")
        on_enter(self.rater, self._entered)
        self.saved.observe(self._picked, "value")
        self.back.on_click(lambda _: self._go(lambda _: max(self._place - 1, 0)))
        self.forward.on_click(lambda _: self._go(lambda _: self._place + 1))
        self._show(0)
        self._go(self._unrated)

    @property
    def _path(self) -> Path:
        return ratings.rater_file(self._folder, self.rater.value)

    def _go(self, choose: Callable[[dict[str, int]], int]) -> None:
        """Show the place that is chosen from this rater's answers, or say what is wrong."""
        self.status.value, self._pressed_enter = "", False
        try:
            given = ratings.own_ratings(self._path)
            place = choose(given)
            place = self._unrated(given) if place >= len(self._pairs) else place
            if place != self._place:
                self._show(place)
            self._describe(given)
        except (InputError, OSError) as error:
            self.status.value, self.file.value = paragraphs(f"⚠ Nothing was saved. {error}"), ""
        self._list_raters()

    def _unrated(self, given: dict[str, int], start: int = 0) -> int:
        """The first place from `start` on that has no rating, going round to the beginning."""
        places = [*range(start, len(self._pairs)), *range(start)]
        return next((i for i in places if self._pairs[i] not in given), len(self._pairs))

    def _entered(self) -> None:
        self._go(self._unrated)
        self._pressed_enter = True

    def _renamed(self, _: object) -> None:
        """Without Enter a click may be on its way, so the pair stays if this rater needs it."""

        def stay(given: dict[str, int]) -> int:
            if self._place == len(self._pairs) or self._pairs[self._place] not in given:
                return self._place
            note = f"{self._path.stem} had already rated pair {self._place + 1}, which stands."
            self.status.value = paragraphs(note)
            return self._unrated(given)

        self._go(self._unrated if self._pressed_enter else stay)

    def _picked(self, _: object) -> None:
        if self.saved.value is not None:
            self.rater.value = self.saved.value
            self._go(self._unrated)

    def _typed(self, change: dict[str, Any]) -> None:
        """Keys are deaf while a rated pair stays. A second that is quicker makes two digits."""
        self.keypad.disabled = True
        for button in [own for own in self._buttons if own.description == change["new"]]:
            self._rate(button)
        self.keypad.value, self.keypad.disabled = "", False
        self.keypad.focus()

    def _rate(self, button: widgets.Button) -> None:
        def save(given: dict[str, int]) -> int:
            pair, rating = self._pairs[self._place], int(button.description)
            ratings.save_rating(self._path, self._form, pair, rating)
            given[pair] = rating
            self.status.value = paragraphs(f"Saved {rating} for pair {self._place + 1}.")
            self._describe(given)
            for other in self._buttons:
                other.disabled = True
            time.sleep(PAUSE)
            return self._unrated(given, self._place)

        if button in self._buttons:
            self._go(save)

    def _show(self, place: int) -> None:
        """Put a pair on screen, with fresh buttons."""
        self._place, self._buttons, total = place, [], len(self._pairs)
        if place == total:
            self.card.children = [widgets.HTML(f"All {total} pairs are rated and saved.")]
            return
        for rating in ratings.SCALE:
            button = widgets.Button(description=str(rating), layout={"width": "3.5em"})
            button.on_click(self._rate)
            self._buttons.append(button)
        first, second = self._form[["first", "second"]].iloc[self._place]
        text = paragraphs(f"Pair {self._place + 1} of {total}", look="font-weight:bold")
        text += paragraphs(first, second, look="font-size:1.2em")
        pair = widgets.HTML(text, layout={"min_height": "7em"})
        self.card.children = [pair, widgets.HBox(self._buttons)]

    def _describe(self, given: dict[str, int]) -> None:
        """Mark this rater's answer to the pair on screen, and say where their answers are."""
        total, done = len(self._pairs), sum(pair in given for pair in self._pairs)
        own = given.get(self._pairs[self._place]) if self._place < total else None
        for button in self._buttons:
            button.button_style = "primary" if button.description == str(own) else ""
        self.back.disabled = self._place == 0
        self.forward.disabled = own is None
        path = self._path.resolve()
        others = len(given) - done
        self.file.value = paragraphs(
            f"{done} of {total} rated. Your answers go to {path}",
            f"The file also keeps {others} for pairs of another survey." if others else "",
            f"To use them, set the parameter ratings to {path.parent}" if done else "",
        )

    def _list_raters(self) -> None:
        options: list[tuple[str, str | None]] = []
        for path in ratings.rater_files(self._folder):
            try:
                done = len(ratings.own_ratings(path).keys() & self._pairs)
                options.append((f"{path.stem} ({done} of {len(self._pairs)})", path.stem))
            except InputError:
                options.append((f"{path.stem} (cannot be read)", path.stem))
        self.saved.options = [("choose one" if options else "none yet", None), *options]
        self.saved.index = 0


def closed(form: pd.DataFrame, folder: Path) -> widgets.VBox:
    """A button that gives way to the form. Until then, no saved widget holds a sentence."""
    button = widgets.Button(description="Open the survey")
    box = widgets.VBox([button])
    button.on_click(lambda _: setattr(box, "children", [RatingForm(form, folder)]))
    return box
