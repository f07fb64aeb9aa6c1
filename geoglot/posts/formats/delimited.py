"""CSV and TSV with a header, as programs, spreadsheets and people write them."""

import csv
import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from geoglot.posts import tally as reasons
from geoglot.posts.content import MAX_RECORD_BYTES, Content, too_large
from geoglot.posts.formats.columns import RowReader, find_columns, listing
from geoglot.posts.intake import Intake
from geoglot.posts.options import ReadOptions
from geoglot.posts.post import Post

MAX_LINES_IN_ROW = 10_000

_DELIMITERS = ",\t;|"
# A table of one column has no delimiter, and a spreadsheet leaves its commas unquoted. Content
# never yields a surrogate, so this one splits nothing.
_NO_DELIMITER = "\ud800"

_STARTS_WITH_POINT = re.compile(r"(-?\d{1,3}\.\d+[,;]){2}")

Line = tuple[int, str]


@dataclass(frozen=True)
class _Dialect:
    delimiter: str
    padded: bool
    """Whether a space follows each delimiter."""

    def split(self, line: str) -> list[str]:
        """The fields, with quotes taken as ordinary characters."""
        cells = line.split(self.delimiter)
        return [cell.lstrip(" ") for cell in cells] if self.padded else cells

    def parse(self, lines: Iterable[str]) -> list[str] | None:
        """The fields of the first row by RFC 4180, or None if it breaks those rules."""
        try:
            return next(
                csv.reader(
                    lines, delimiter=self.delimiter, skipinitialspace=self.padded, strict=True
                )
            )
        except csv.Error:
            return None

    def parse_alone(self, line: str) -> list[str] | None:
        """The fields of a line whose quotes may belong to its text, or None if that is unclear."""
        if (cells := self.parse([line])) is not None:
            return cells
        # Spark and R's write.table escape a quote with a backslash.
        if '\\"' in line and (cells := self.parse([line.replace('\\"', '""')])) is not None:
            return cells
        cells = self.split(line)
        if self.delimiter == "\t":  # often written with no quoting at all
            return cells
        wrapped = any(cell.startswith('"') and cell.rstrip().endswith('"') for cell in cells)
        return None if wrapped or line.count('"') % 2 else cells


@dataclass(frozen=True)
class _Header:
    line: int
    dialect: _Dialect
    names: list[str]
    roles: frozenset[str]
    fits: bool
    """Whether at least half of the rows that follow are as wide as it is."""


def has_header(first_lines: list[str], options: ReadOptions) -> bool:
    """Whether there is a header that no line of plain text would be mistaken for."""
    header = _find_header(first_lines, options)
    if header is None:
        return False
    if len(header.names) == 1:
        return first_lines[header.line - 1].startswith('"')
    several, unlike_prose = len(header.roles) > 1, not header.dialect.padded
    if header.fits:
        return several or unlike_prose
    return several and unlike_prose and not "".join(first_lines[: header.line - 1]).strip()


def has_columns(first_lines: list[str]) -> bool:
    """Whether every line has the same number of tabs, or starts with two coordinates."""
    filled = [line.strip() for line in first_lines if line.strip()]
    tabs = {line.count("\t") for line in filled}
    return len(filled) > 1 and (
        (len(tabs) == 1 and tabs != {0}) or all(map(_STARTS_WITH_POINT.match, filled))
    )


def is_text_header(line: str) -> bool:
    """Whether the line is just the name of a text column."""
    return "text" in find_columns([_bare(line)], {})


def read(content: Content, intake: Intake) -> Iterator[Post | None]:
    lines = content.lines()
    header = _find_header(content.first_lines, intake.options)
    names = header.names if header and not content.from_start else []
    for intake.line, line in () if names else lines:
        if header and intake.line == header.line:
            names = header.names
            break
        if not header and line.strip():
            first = max((_names(_Dialect(d, True), line) for d in _DELIMITERS), key=len)
            raise intake.error(
                f"no header with a text column; the first row is {listing(first)}. Name the column "
                "with --text-column, add a header, or use --format text for one post a line."
            )
        intake.skip(reasons.HEADING if line.strip() else reasons.BLANK)
    if not (header and names):
        return

    rows = RowReader("TSV" if header.dialect.delimiter == "\t" else "CSV", names, intake)
    rows.check_header()
    width = len(names)
    named_width = max(position for position, name in enumerate(names, 1) if name)
    body = _rows(lines, header.dialect, width, intake)
    for intake.line, cells in body:
        if cells is None:
            intake.skip(reasons.BAD_QUOTES)
        elif not "".join(cells).strip() and not (cells and width == 1):
            intake.skip(reasons.BLANK)
        elif len(cells) < named_width or "".join(cells[width:]).strip():
            intake.skip(reasons.BAD_WIDTH, f"{len(cells)} fields under a header of {named_width}")
        elif width > 1 and _is_heading(cells, names, rows.positions["text"]):
            intake.skip(reasons.HEADING)
        else:
            yield rows.read(cells[:width] + [""] * (width - len(cells)))


def row_test(first_lines: list[str], options: ReadOptions) -> Callable[[str], bool]:
    """Tells whether a line of this table is a whole row. With one column, any line might be."""
    header = _find_header(first_lines, options)
    if header is None or len(header.names) == 1:
        return lambda _: False
    return lambda line: len(header.dialect.parse_alone(line) or ()) == len(header.names)


def _find_header(first_lines: list[str], options: ReadOptions) -> _Header | None:
    """The earliest line with the most known names, among those that the rows fit if any do."""
    # The limit is the whole process's, and its default of 128 KiB is below that on a record.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    headers = _possible_headers(first_lines, options)
    return max(headers, key=lambda header: (header.fits, len(header.roles)), default=None)


def _possible_headers(first_lines: list[str], options: ReadOptions) -> Iterator[_Header]:
    for number, line in enumerate(first_lines, 1):
        above, below = first_lines[: number - 1], first_lines[number:]
        for delimiter in [mark for mark in _DELIMITERS if mark in line] or [_NO_DELIMITER]:
            dialect = _Dialect(delimiter, line.count(f"{delimiter} ") == line.count(delimiter) > 0)
            names = _names(dialect, line)
            roles = frozenset(find_columns(names, options.named_columns))
            if len(roles) == 1:
                is_possible = "text" in roles or (number == 1 and len(names) > 1)
                is_possible = is_possible and _are_titles(above, dialect, names)
            else:
                is_possible = bool(roles)
            if not is_possible:
                continue
            rows = _first_rows(dialect, below)
            if line.startswith('"') and _have_row_names(rows, len(names)):
                names = ["", *names]
            fitting = sum(len(row) >= len(names) and not any(row[len(names) :]) for row in rows)
            header = _Header(number, dialect, names, roles, 2 * fitting >= len(rows) > 0)
            yield header
            if header.fits and len(roles) > 1 and "text" in roles:
                return  # what follows is rows, whatever they say


def _first_rows(dialect: _Dialect, lines: list[str]) -> list[list[str]]:
    reader = csv.reader(
        (line.replace("\r", " ") for line in lines),
        delimiter=dialect.delimiter,
        skipinitialspace=dialect.padded,
    )
    return [row for row in reader if "".join(row).strip()]


def _have_row_names(rows: list[list[str]], width: int) -> bool:
    """R's write.table numbers the rows in a first column that it leaves out of the header."""
    numbered = [row for row in rows if len(row) == width + 1 and row[0].isdigit() and row[-1]]
    return 2 * len(numbered) > len(rows)


def _are_titles(above: list[str], dialect: _Dialect, names: list[str]) -> bool:
    """False if the lines above look like rows, among which one merely says "text" or "tweet"."""
    return all(sum(map(bool, _names(dialect, line))) < len(names) for line in above)


def _is_heading(cells: list[str], names: list[str], text_at: int) -> bool:
    """A header again, where files were joined, or a spreadsheet's row of totals."""
    first = _bare(cells[0])
    if first == names[0]:
        return list(map(_bare, cells)) == names
    return not cells[text_at] and first.lower().rstrip(":") in ("total", "totals", "sum")


def _names(dialect: _Dialect, line: str) -> list[str]:
    return [_bare(cell) for cell in dialect.parse([line]) or dialect.split(line)]


def _bare(cell: str) -> str:
    return cell.strip().strip('\ufeff"')


def _rows(
    lines: Iterator[Line], dialect: _Dialect, width: int, intake: Intake
) -> Iterator[tuple[int, list[str] | None]]:
    """Each row's first line number and fields. A stray quote spoils its own line and no other."""
    again: list[Line] = []
    while first := again.pop() if again else next(lines, None):
        number, line = first
        if '"' not in line:
            yield number, dialect.split(line) if line else []
            continue
        taken = [first]
        cells = dialect.parse(_feed(taken, lines, intake))
        if cells is not None and (len(taken) == 1 or _is_one_row(cells, taken, dialect, width)):
            yield number, cells
            continue
        # Only the line at which parsing failed may open a longer row, which keeps time linear.
        if len(taken) > 1:
            again.append(taken.pop())
        for number, line in taken:
            yield number, dialect.parse_alone(line)


def _feed(taken: list[Line], lines: Iterator[Line], intake: Intake) -> Iterator[str]:
    """The line in `taken`, then as many more as the parser asks for, which are added to it."""
    size = 0
    while True:
        line = taken[-1][1]
        size += len(line)
        if size > MAX_RECORD_BYTES:
            raise too_large(intake, taken[0][0])
        yield line + "\n"
        if len(taken) == MAX_LINES_IN_ROW or not (following := next(lines, None)):
            return
        taken.append(following)


def _is_one_row(cells: list[str], taken: list[Line], dialect: _Dialect, width: int) -> bool:
    """Whether quotes that span lines enclose a field, rather than pair up by chance."""
    each_a_row = dialect.delimiter == "\t" and all(
        line.count("\t") == width - 1 for _, line in taken
    )
    return not each_a_row and not "".join(cells[width:]).strip()
