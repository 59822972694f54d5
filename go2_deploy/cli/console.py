"""Results go to standard output and everything else to standard error, with users' text kept as text."""

import json
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.live import Live
from rich.table import Column, Table
from rich.text import Text

results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def print_json(document: object) -> None:
    print(json.dumps(document, indent=1, allow_nan=False), flush=True)


def print_table(header: list[str], rows: Iterable[Iterable[object]]) -> None:
    table = Table(*(Column(Text(name)) for name in header), box=None, pad_edge=False, show_header=any(header))
    for column in table.columns:
        column.overflow = "fold"
    for row in rows:
        table.add_row(*(Text(str(cell)) for cell in row))
    for line in Console(width=results.width if results.is_terminal else 1000).render_lines(table, pad=False):
        results.print("".join(segment.text for segment in line).rstrip())


class StatusLine:
    """One line that rewrites itself on a terminal. Elsewhere, a line whenever its gist changes."""

    def __init__(self) -> None:
        self._live = Live(console=messages, auto_refresh=False, transient=True)
        self._gist = ""

    def __enter__(self) -> "StatusLine":
        if messages.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()

    @contextmanager
    def paused(self) -> Iterator[None]:
        """Leaves the terminal to a dialogue."""
        self._live.stop()
        yield
        self.__enter__()

    def show(self, gist: str, details: str = "") -> None:
        line = f"{gist} | {details}" if details else gist
        if messages.is_terminal:
            self._live.update(Text(line, no_wrap=True, overflow="ellipsis"), refresh=True)
        elif gist != self._gist:
            messages.print(line)
        self._gist = gist
