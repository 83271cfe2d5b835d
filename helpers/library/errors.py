"""Errors that a user can mend, and the checks that raise them."""

from collections.abc import Iterable
from difflib import get_close_matches
from numbers import Integral


class InputError(ValueError):
    """A file, name or setting is wrong. The message says which, and what to do."""


class UnavailableError(InputError):
    """A corpus, model or parser could not be had."""


def nearest(name: str, valid: Iterable[str], *, cutoff: float = 0.0) -> str | None:
    """The valid name that looks most like `name`."""
    matches = get_close_matches(name, list(valid), n=1, cutoff=cutoff)
    return matches[0] if matches else None


def require_known(name: str, valid: Iterable[str], what: str) -> str:
    """Return `name` if it is valid; otherwise refuse it and offer the nearest valid one."""
    names = list(valid)
    if name in names:
        return name
    choices = f" Choose from: {', '.join(names)}." if len(names) <= 16 else ""
    raise InputError(f"Unknown {what} {name!r}. Did you mean {nearest(name, names)!r}?{choices}")


def require_whole(least: int, **numbers: object) -> None:
    for name, value in numbers.items():
        if not isinstance(value, Integral) or int(value) < least:
            raise InputError(f"{name} is a whole number from {least}, not {value!r}.")


def check_format(found: object, known: int, source: object) -> None:
    """Every stored format has a version, and a release opens all up to its own."""
    if str(found) not in map(str, range(1, known + 1)):
        raise InputError(
            f"{source} has format {found}, and this release reads up to format {known}. "
            "Upgrade colorless to open it."
        )
