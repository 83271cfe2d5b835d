"""Readers' text in forms and charts, where it stays text and fits a phone."""

import html
import json
import re
from collections.abc import Callable, Iterable
from typing import Any

import altair as alt
import ipywidgets as widgets

from helpers.library.pictures import style

LINE_HEIGHT = 17
_LINE = r"(.{1,42})(?:\s+|$)|(.{42})"  # a phone has room for about this many letters


def paragraphs(*lines: str, look: str = "", role: str = "paragraph", icon: str = "") -> str:
    """HTML for a widget, in which MathJax finds nothing either. `look` is CSS."""
    safe = (html.escape(line) for line in lines if line)
    inert = (re.sub(r"[$\\]", r"<span>\g<0></span>", line) for line in safe)
    opening = f'<p role="{role}" style="line-height:1.45;margin:4px 0;{look}">'
    opening += f'<i class="fa {icon}"></i> ' if icon else ""
    return "".join(f"{opening}{line}</p>" for line in inert)


def on_enter(box: widgets.Text, act: Callable[[], object]) -> None:
    """Act on Enter, but not when the box merely loses the focus."""
    box.on_msg(lambda _, message, __: act() if message.get("event") == "submit" else None)


def height_of(texts: Iterable[str]) -> int:
    """The pixels that the longest of `texts` takes in `text_block`, with a gap below."""
    return LINE_HEIGHT * max((len(re.findall(_LINE, text)) for text in texts), default=0) + 8


def text_block(column: str, top: int, **font: Any) -> Any:
    """A chart's layer with the text in `column`, wrapped. Unlike a title, it follows the menus."""
    wrapped = f"replace(datum[{json.dumps(column)}], regexp({json.dumps(_LINE)}, 'g'), '$1$2\\n')"
    look = {"fontSize": 12, "color": style.INK, "lineHeight": LINE_HEIGHT} | font
    return (
        alt.Chart()
        .transform_aggregate(rows="count()", groupby=[column])
        .transform_calculate(lines=f"split(trim({wrapped}), '\\n')")
        .mark_text(align="left", baseline="top", **look)
        .encode(x=alt.value(0), y=alt.value(top), text="lines:N")
    )
