"""The one reader of lexicons, priors, costs, saved results and experimental data. Nothing that it reads is run."""

from gricean.files.documents import parse_json, read_json, read_text
from gricean.files.reading import read_sheet
from gricean.files.settings import read_setting
from gricean.files.sheets import Sheet

__all__ = ["Sheet", "parse_json", "read_json", "read_setting", "read_sheet", "read_text"]
