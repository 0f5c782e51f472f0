"""The command line: one module for each command, named as the command is."""

from gricean.cli.application import main, program_arguments

__all__ = ["main", "program_arguments"]
