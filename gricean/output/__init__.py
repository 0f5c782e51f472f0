"""What the command line writes: results to standard output or a file, and all else to standard error."""

from gricean.output.formats import Format, csv_field, json_settings, latex_text, print_json, print_rows
from gricean.output.streams import check_folder, note, progress, say, write_file

__all__ = [
    "Format",
    "check_folder",
    "csv_field",
    "json_settings",
    "latex_text",
    "note",
    "print_json",
    "print_rows",
    "progress",
    "say",
    "write_file",
]
