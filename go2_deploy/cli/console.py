"""Results go to standard output and everything else to standard error, with users' text kept as text."""

from rich.console import Console

results = Console(markup=False, highlight=False, emoji=False, soft_wrap=True)
messages = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)
