"""Says where in a file an error arose."""

from collections.abc import Iterator
from contextlib import contextmanager

from gricean_spec.errors import BadInput


def located(error: BadInput, place: str) -> BadInput:
    """For the `except` around a loop over cells, where the place is not worth working out until something fails."""
    if error.message.startswith(place):
        return error
    return type(error)(f"{place}: {error.message}", error.hint, error.source)


@contextmanager
def at(place: str) -> Iterator[None]:
    try:
        yield
    except BadInput as error:
        raise located(error, place) from None
