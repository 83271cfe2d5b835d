import pytest

from helpers import InputError
from helpers.library.corpus.text import decode

RUSSIAN = "Мосты ржавеют над рекой.\n"
POLISH = "Łódź płynie wzdłuż brzegu.\nMały chłopiec czytał książkę.\n"


@pytest.mark.parametrize(
    "text",
    [
        "",
        "é",
        "घर",
        "猫が\n",
        "a\u200b\u200bb",
        "☃→∑≠\n",
        "🙂🙂",
        "a,b\n€,£\n",
        "ǂʼaŋ ǃʰũ ʘ",
        POLISH,
    ],
)
def test_short_utf8_in_any_script(text):
    assert decode(text.encode(), "a.txt") == text
    assert decode(f"sentence,word\n{text},x".encode(), "a.txt") == f"sentence,word\n{text},x"


def test_text_that_names_an_encoding_is_only_text():
    text = "Écrivez charset=windows-1252 en tête.\n"
    assert decode(text.encode(), "a.txt") == text


@pytest.mark.parametrize(
    "text, encoding",
    [(RUSSIAN, "cp1251"), (RUSSIAN, "koi8-r"), (POLISH, "cp1250"), (POLISH, "iso8859-2")],
)
def test_other_code_pages_are_found_or_named(text, encoding):
    content = f"title\n{text}".encode(encoding)
    assert decode(content, "a.txt") == f"title\n{text}"
    assert decode(content, "a.txt", encoding="latin-1") == content.decode("latin-1")


@pytest.mark.parametrize("encoding", ["cp1252", "mac-roman"])
@pytest.mark.parametrize(
    "pair", ["She doesn’t know.,She don’t know.", "The café isn’t open.,The café aren’t open."]
)
def test_an_english_sheet_with_curly_apostrophes(pair, encoding):
    assert decode(f"good,bad\n{pair}\n".encode(encoding), "a.csv") == f"good,bad\n{pair}\n"


@pytest.mark.parametrize("encoding, cause", [("utf-8", "line 1.*not utf-8"), ("elvish", "Unknown")])
def test_a_wrong_encoding_is_refused(encoding, cause):
    with pytest.raises(InputError, match=cause):
        decode(RUSSIAN.encode("cp1251"), "a.txt", encoding=encoding)
