"""What an option means when it is given twice. Left to Typer, the last one would silently replace the others."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from typer.core import TyperCommand


class Command(TyperCommand):
    """Every `--where` must hold, and any other option that takes one value is refused the second time."""

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        for option in self.params:
            if option.name == "where":
                option.multiple, option.callback = True, lambda context, option, texts: _all_of(texts)

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        _, _, given = self.make_parser(ctx).parse_args(list(args))
        for option, times in Counter(given).items():
            if times > 1 and not option.multiple and not getattr(option, "is_flag", False):
                ctx.fail(f"{option.opts[0]} is given more than once, and takes one value.")
        return super().parse_args(ctx, args)


def _all_of(bounds: Sequence[str] | None) -> str | None:
    if not bounds:
        return None
    return bounds[0] if len(bounds) == 1 else " and ".join(f"({text})" for text in bounds)
