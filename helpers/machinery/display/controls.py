"""What every explorer shares: a live form for JupyterLab, and a static one for the book."""

import os
import sys
import threading
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any, NamedTuple, Self

import ipywidgets as widgets
from IPython import get_ipython
from IPython.display import HTML, display

from helpers.library.errors import InputError
from helpers.library.pictures import style
from helpers.library.progress import HEADLESS
from helpers.machinery.display import page
from helpers.machinery.display.plain_text import paragraphs

WIDGET = "application/vnd.jupyter.widget-view+json"

# A widget dies with its kernel, and JupyterLab then writes an error in its place. So a note, the
# widget, the static chart and its caption are outputs in a row, and these rules show either the
# widget or the others. Within a widget, a message about a download should not look like an error.
_NOTE = ".jp-OutputArea-child:has(.colorless-saved)"
_ALIVE = ".colorless-live:not(.jupyter-widgets-disconnected)"
_SWITCH = f"""<style>
{_NOTE}:has(+ * {_ALIVE}),
{_NOTE} + :not(:has({_ALIVE})),
{_NOTE} + :has({_ALIVE}) + *,
{_NOTE} + :has({_ALIVE}) + * + :has(.chart-caption) {{ display: none; }}
.colorless-live .jp-RenderedText[data-mime-type$="stderr"] {{ background: none; }}
.colorless-saved:not(.jp-OutputArea *) {{ display: none; }}
</style>"""
_SAVED = "This is the saved picture. For the live one, run the notebook up to here."
_STOPPED = "Stopped. Finished work is kept, so running this again goes on from there."
_computing = threading.RLock()  # JupyterLab may deliver a widget's events while a cell runs


class Line(NamedTuple):
    """Text for one of a panel's places."""

    place: str
    text: str


Busy = partial(Line, "status")  # what a panel is about to do
Verdict = partial(Line, "verdict")  # in bold, above the picture
Caption = partial(Line, "caption")


def is_live() -> bool:
    """A run's pages have no reader yet, and Colab's widgets are too old for the forms."""
    return not os.environ.get(HEADLESS) and not widgets.__version__.startswith("7.")


def while_alive(widget: widgets.Widget, otherwise: dict[str, Any], note: str = _SAVED) -> Any:
    """Show a widget or, once its kernel is gone, a MIME bundle. The handle updates the bundle."""
    box = widgets.VBox([widget]).add_class("colorless-live")
    display(HTML(f'{_SWITCH}<p class="colorless-saved"><em>{note}</em></p>'))
    display({WIDGET: box._repr_mimebundle_()[WIDGET], "text/plain": ""}, raw=True)
    return display(otherwise, raw=True, display_id=True)


def notice(text: str) -> None:
    """Tell the reader something that is no part of the page, and is not saved with it."""
    if is_live() and get_ipython():
        while_alive(widgets.HTML(paragraphs(text, role="note")), {"text/plain": ""}, "")
    else:
        print(text, file=sys.stderr)


def stop_quietly() -> None:
    """In a notebook, an interrupted cell ends with one line in place of a traceback."""
    if shell := get_ipython():
        shell.set_custom_exc((KeyboardInterrupt,), lambda *_, **__: notice(_STOPPED))


def both(live: Callable[[], widgets.Widget], static: Any, caption: str, point: Any = "") -> None:
    """A running notebook shows the widget. The book and a reopened notebook show the figure."""
    chart, under = page.captioned(static, caption, point)
    bundle = style.bundle(chart.to_dict())
    if is_live():
        while_alive(live(), bundle)
    else:
        display(bundle, raw=True)
    display(under)


class Panel(widgets.VBox):
    """Controls above a picture that follows them. Bad input is explained in place.

    `draw` takes the controls' values by name. It yields a `Busy` before a slow step, other `Line`s,
    a string as a remark to the reader, and charts, of which the latest stays. A `button` with that
    name draws too. It alone is locked meanwhile: a locked box would lose the focus.
    """

    def __init__(
        self, draw: Callable[..., Iterator[Any]], button: str = "", **controls: widgets.Widget
    ) -> None:
        self._draw, self._controls = draw, controls
        self.chart: Any = None
        self.failure: Exception | None = None
        self.button = widgets.Button(description=button, button_style="primary")
        self.status = widgets.HTML(layout={"min_height": "28px"})
        self.verdict, self.remarks, self.caption = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.picture = widgets.Output()
        self._log = widgets.Output()  # a download's progress, which is not saved with the cell
        self.results = [self.button] if button else []
        self.results += [self.status, self._log, self.verdict, self.remarks]
        self.results += [self.picture, self.caption]
        super().__init__([*controls.values(), *self.results])
        self.button.on_click(self.redraw)
        for control in controls.values():
            control.observe(self.redraw, "value")

    def clear(self) -> None:
        """All but the picture, which may stay until there is a new one."""
        self.chart, self.failure = None, None
        self.status.value = self.verdict.value = self.remarks.value = self.caption.value = ""

    def redraw(self, _: object = None) -> Self:
        with _computing, self._log:
            self._log.clear_output()
            self.clear()
            self.button.disabled = True
            self._show(Busy("Working"))
            try:
                for step in self._draw(**{name: c.value for name, c in self._controls.items()}):
                    self._show(step)
            except KeyboardInterrupt:
                self._show(_STOPPED)
            except Exception as error:
                self.failure = error
                if not isinstance(error, InputError):
                    raise  # the log shows its traceback
                self.remarks.value += paragraphs(str(error), role="alert", icon="fa-info-circle")
            finally:
                self.status.value, self.button.disabled = "", False
                if self.chart is None:  # the old picture is not of this input
                    self.picture.outputs = ()
            self._log.clear_output()
        return self

    def _show(self, step: Any) -> None:
        match step:
            case Line("status", text):
                self.status.value = paragraphs(f"{text}…", role="status", icon="fa-spinner fa-spin")
            case Line("verdict", text):
                self.verdict.value = paragraphs(text, look="font-weight:bold")
            case Line("caption", text):
                self.caption.value += paragraphs(text, look="max-width:50em")
            case str():
                self.remarks.value += paragraphs(step, role="note", icon="fa-info-circle")
            case _:
                self.chart = style.themed(step)
                spec = style.for_browsers(self.chart.to_dict(validate=False))
                data = {style.VEGA_LITE: spec, "text/plain": "A chart"}
                self.picture.outputs = [dict(output_type="display_data", data=data, metadata={})]


def text_box(value: str, description: str = "Sentence") -> widgets.Text:
    return widgets.Text(
        value,
        description=description,
        placeholder="Type, then press Enter",
        continuous_update=False,
        layout={"width": "90%"},
    )
