"""Prose, tables and source listings for a page. Text from data always stays text."""

import html
import inspect
import math
import re
import textwrap
from collections.abc import Callable, Mapping, Sequence
from typing import Any
from urllib.parse import quote

import pandas as pd
from IPython.display import HTML, DisplayHandle, Markdown, display

from helpers.library.corpus.sheets import as_csv
from helpers.library.intervals import NO_INTERVAL, Estimate
from helpers.library.pictures import charts
from helpers.library.prompting.tasks import languages

NOT_RUN = "not run"
TASK_NAMES = {"subject_object": "subject/object", "pp_attachment": "PP attachment"}


def escape(text: object) -> str:
    """Text that Markdown, MyST and MathJax will show as it is."""
    return re.sub(
        r"[\\`*{}\[\]<>&#|$~!:]|(?<![^\W_])_|_(?![^\W_])",
        lambda m: f"&#{ord(m[0])};",
        " ".join(str(text).split()),
    )


def say(*sentences: str) -> None:
    """A paragraph whose numbers come from the run."""
    if any(sentences):
        display(Markdown(" ".join(filter(None, sentences))))


class Answer(DisplayHandle):
    """A chapter's answer. It keeps a place in the cell that makes it, for a later one to `give`."""

    def __init__(self) -> None:
        super().__init__()
        self.display(Markdown("*The answer appears here once the chapter has run.*"))

    def give(self, *sentences: str) -> None:
        self.update(Markdown(" ".join(["**In short.**", *filter(None, sentences)])))


def listing(names: Sequence[object]) -> str:
    words = [escape(name) for name in names]
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]])) or "none"


def count(many: int, noun: str) -> str:
    return f"{many:,} {noun}" if many == 1 else f"{many:,} {noun}s"


def task_name(task: str, language: str) -> str:
    """As in "German noun number"."""
    known = languages().get(language, {}).get("name", language)
    return f"{known} {TASK_NAMES.get(task, task.replace('_', ' '))}"


def by_sign(estimate: Estimate, above: str, below: str, unclear: str) -> str:
    """The wording that fits where an interval lies."""
    if math.isnan(estimate.low):
        verdict = "too few sentences to tell." if unclear else ""
        return verdict.capitalize() if unclear[:1].isupper() else verdict
    return above if estimate.low > 0 else below if estimate.high < 0 else unclear


def number(value: float | Estimate, spec: str = "z.1f") -> str:
    """With a true minus, and without the noise that rounds 5.35 up on one page, down on another."""
    exact = float(f"{value:.12g}") if isinstance(value, float) else value
    return format(exact, spec).replace("-", "−")


def amount(estimate: Estimate, unit: str, scale: float = 1) -> str:
    if math.isnan(estimate.value):
        return "an unknown size, for lack of data"
    value, low, high = (number(scale * x) for x in estimate)
    spread = NO_INTERVAL if math.isnan(estimate.low) else f"95% interval {low} to {high}"
    return f"{value} {unit} ({spread})"


def points(estimate: Estimate) -> str:
    """A difference of shares, in percentage points."""
    return amount(estimate, "points", 100)


def with_interval(value: float, low: float, high: float) -> Estimate | None:
    """A cell for `table`, which is empty if there is no value."""
    return None if math.isnan(value) else Estimate(value, low, high)


def as_text(estimate: Estimate, spec: str = ".3f") -> str:
    """As in "0.810 [0.804, 0.817]"."""
    value, low, high = (number(x, spec) for x in estimate)
    spread = "" if math.isnan(estimate.low) else f" [{low}, {high}]"
    return "" if math.isnan(estimate.value) else value + spread


def _heading(name: object, numeric: bool) -> str:
    opening = '<th class="number">' if numeric else "<th>"
    return f"{opening}{html.escape(str(name).replace('_', ' '))}</th>"


def _cell(value: Any, spec: str, numeric: bool, short: bool) -> str:
    if value is None or (isinstance(value, float) and math.isnan(value)):
        return f'<td class="{"number" if numeric else "short"}">–</td>'
    if isinstance(value, bool):
        return f'<td class="short">{"yes" if value else "no"}</td>'
    if isinstance(value, int | float):
        shown = number(value, spec or ("," if isinstance(value, int) else ".3f"))
        return f'<td class="number">{shown}</td>'
    if isinstance(value, Estimate):
        shown, _, spread = as_text(value, spec or ".3f").partition(" ")
        spread = spread and f' <span class="interval">{spread}</span>'
        return f'<td class="short">{shown or "–"}{spread}</td>'
    opening = '<td class="short">' if short else "<td>"
    return f"{opening}{html.escape(str(value))}</td>"


def _as_numbers(column: pd.Series) -> pd.DataFrame:
    """A column with `Estimate`s as three of numbers. Any other stays as it is."""
    if not any(isinstance(cell, Estimate) for cell in column):
        return column.to_frame()
    cells = (None if cell in ("", NOT_RUN) else cell for cell in column)
    rows = [[*cell] if isinstance(cell, Estimate) else [cell, None, None] for cell in cells]
    return pd.DataFrame(rows, columns=[column.name, f"{column.name} low", f"{column.name} high"])


def for_download(data: pd.DataFrame) -> str:
    columns = [_as_numbers(column) for _, column in data.reset_index(drop=True).items()]
    return as_csv(pd.concat(columns, axis=1).round(4))


def table(
    data: pd.DataFrame,
    caption: str,
    formats: Mapping[str, str] | None = None,
    *,
    folded: str = "",
    show: Callable[[HTML], object] | None = None,
) -> None:
    """A captioned table that can be downloaded. With `folded`, that line opens it."""
    specs = [(formats or {}).get(name, "") for name in data.columns]
    numeric = [kind.kind in "iuf" for kind in data.dtypes]
    short = [all(len(str(value)) <= 24 for value in column) for _, column in data.items()]
    head = "".join(map(_heading, data.columns, numeric))
    body = "".join(
        f"<tr>{''.join(map(_cell, row, specs, numeric, short))}</tr>"
        for row in data.astype(object).to_numpy().tolist()
    )
    name = "-".join(re.findall(r"[a-z0-9]+", caption.lower())[:6])
    link = (
        f'<a download="{name}.csv"'
        f' href="data:text/csv;charset=utf-8,{quote(for_download(data))}">CSV</a>'
    )
    shown = (
        '<figure class="result-table mathjax_ignore tex2jax_ignore"><div tabindex="0"><table>'
        f"<thead><tr>{head}</tr></thead><tbody>{body}</tbody></table></div>"
        f"<figcaption>{html.escape(caption)} {link}</figcaption></figure>"
    )
    if folded:
        summary = f"<summary>{html.escape(folded)}</summary>"
        shown = f'<details class="folded-table mathjax_ignore">{summary}{shown}</details>'
    (show or display)(HTML(shown))


def figure(chart: Any, caption: str, point: str | Mapping[Any, str] = "") -> None:
    """A chart with its `point` written on it. The caption is also its alternative text."""
    display(*captioned(chart, caption, point))


def captioned(chart: Any, caption: str, point: str | Mapping[Any, str] = "") -> tuple[Any, HTML]:
    under = HTML(f'<p class="chart-caption mathjax_ignore">{html.escape(caption)}</p>')
    return (charts.titled(chart, point) if point else chart).properties(description=caption), under


def source(*functions: Callable[..., Any]) -> Markdown:
    """The real source of functions, so that the page cannot drift from the code."""
    code = "\n\n".join(textwrap.dedent(inspect.getsource(function)) for function in functions)
    return Markdown(f"```python\n{code}```")
