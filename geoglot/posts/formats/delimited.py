"""CSV and TSV with a header, as programs, spreadsheets and people write them."""

import csv
from collections.abc import Iterable, Iterator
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
        cells = self.split(line)
        if self.delimiter == "\t":  # often written with no quoting at all
            return cells
        wrapped = any(cell.startswith('"') and cell.rstrip().endswith('"') for cell in cells)
        return None if wrapped or line.count('"') % 2 else cells


@dataclass(frozen=True)
class _Header:
    line: int
    dialect: _Dialect
    roles: int
    width: int


def is_table(first_lines: list[str], options: ReadOptions) -> bool:
    """Whether there is a header that no line of plain text would be mistaken for."""
    header = _find_header(first_lines, options)
    if header is None or header.width < 2:
        return False
    rows = [line for line in first_lines[header.line :] if line.strip()]
    fitting = sum(len(header.dialect.parse([row]) or ()) == header.width for row in rows)
    return header.roles > 1 or (not header.dialect.padded and 2 * fitting > len(rows))


def read(content: Content, intake: Intake) -> Iterator[Post | None]:
    # The limit is the whole process's, and its default of 128 KiB is below that on a record.
    csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_BYTES))
    lines = content.lines()
    header = _find_header(content.first_lines, intake.options)
    names: list[str] = []
    for intake.line, line in lines:
        if header and intake.line == header.line:
            names = _names(header.dialect, line)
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


def _find_header(first_lines: list[str], options: ReadOptions) -> _Header | None:
    """The line and delimiter that give the most known column names; the earliest, if several do."""
    named, best = options.named_columns, None
    for number, line in enumerate(first_lines, 1):
        for delimiter in [mark for mark in _DELIMITERS if mark in line] or [_NO_DELIMITER]:
            dialect = _Dialect(delimiter, line.count(f"{delimiter} ") == line.count(delimiter) > 0)
            names = _names(dialect, line)
            roles = find_columns(names, named)
            if len(roles) > (best.roles if best else 0) and (
                len(roles) > 1
                or ("text" in roles and _are_titles(first_lines[: number - 1], dialect, names))
            ):
                best = _Header(number, dialect, len(roles), len(names))
    return best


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
