"""The `gricean` command: finds the subcommand, and turns its outcome into an exit status."""

import errno
import functools
import io
import os
import sys
import traceback
from collections.abc import Callable, Sequence
from importlib import import_module
from typing import Annotated, Any

COMMANDS = ("list", "show", "exact", "eval", "prove", "verify", "region", "check", "vectors", "fit", "report")

BAD_INPUT, UNKNOWN, FAULT, INTERRUPTED, CLOSED_PIPE = 2, 3, 4, 130, 141

_HELP = """Rational Speech Act models: exact answers, fast floats, proofs, and a checker for other implementations.

MODEL is a name from `gricean list`, or the path of a .py file. A setting has its default unless you name it.

Exit status: 0 done, proved or matching; 1 refuted or mismatch; 2 bad input; 3 unknown; 4 a fault in gricean."""

_program: list[str] = []


def program_arguments() -> list[str]:
    """What followed `--` in `gricean check`."""
    return list(_program)


def _status(action: Callable[[], int | None]) -> int:
    from gricean.output import note
    from gricean_spec import BadInput, Undecided

    try:
        status = action() or 0
        sys.stdout.flush()
        return status
    except BrokenPipeError:
        raise
    except BadInput as error:
        note(error.describe("error: "))
        return BAD_INPUT
    except Undecided as error:
        note(error.describe("unknown: "))
        return UNKNOWN
    except MemoryError:
        note("error: there is not enough memory for this\n  hint: ask for fewer cells or points at a time.")
        return BAD_INPUT
    except OSError as error:
        if sys.platform == "win32" and error.errno == errno.EINVAL and error.filename is None:
            raise BrokenPipeError from None  # which is how Windows reports one
        note(f"error: {error}")
        return BAD_INPUT
    except Exception:
        note(traceback.format_exc())
        note("This is a fault in gricean, and says nothing about your model. Please report it.")
        return FAULT


def _exiting(command: Callable[..., int | None]) -> Callable[..., None]:
    # Left to Typer, an exception or a closed pipe would exit with 1, which means "refuted".
    @functools.wraps(command)
    def run(**options: Any) -> None:
        try:
            sys.exit(_status(lambda: command(**options)))
        except BrokenPipeError:
            for stream in (sys.stdout, sys.stderr):  # Python flushes once more as it exits.
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
            sys.exit(CLOSED_PIPE)

    return run


def _print_version(asked: bool) -> None:
    if asked:
        print("gricean", import_module("gricean").__version__)
        sys.exit(0)


def _run(arguments: list[str]) -> None:
    import typer

    from gricean.cli.repeats import Command

    app = typer.Typer(
        help=_HELP,
        add_completion=False,
        no_args_is_help=True,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110},
    )

    @app.callback()
    def options(
        version: Annotated[
            bool, typer.Option("--version", help="Show the version and exit.", is_eager=True, callback=_print_version)
        ] = False,
    ) -> None:
        pass

    for name in arguments[:1] if arguments and arguments[0] in COMMANDS else COMMANDS:
        command = import_module(f"gricean.cli.{name}").command
        app.command(name, cls=Command, short_help=(command.__doc__ or "").partition("\n")[0])(_exiting(command))
    app(arguments, prog_name="gricean")


def main(argv: Sequence[str] | None = None) -> None:
    arguments = list(sys.argv[1:] if argv is None else argv)
    _program.clear()
    if arguments[:1] == ["check"] and "--" in arguments:
        cut = arguments.index("--")
        _program[:], arguments = arguments[cut + 1 :], arguments[:cut]
    # A claim may start with a minus. The notation ignores the space that keeps it from being taken for an option.
    arguments = [f" {text}" if len(text) > 2 and text[0] == "-" and text[1] != "-" else text for text in arguments]
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    try:
        _run(arguments)
    except KeyboardInterrupt:
        sys.exit(INTERRUPTED)
