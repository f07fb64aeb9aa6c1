"""Writes predictions as JSON lines, GeoJSON, CSV, Parquet or a VarDial submission."""

import csv
import datetime
import io
import itertools
import os
import pickle
import re
import sys
import tempfile
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

import msgspec

from geoglot.errors import GeoglotError
from geoglot.posts.whole_file import explained, whole_file

Row = dict[str, Any]

# A table has these types even where a whole column is None, and these columns if it has no rows.
_FIELD_KINDS = {
    "id": "str",
    "lat": "float",
    "lon": "float",
    "radius_km": "float",
    "place": "str",
    "country": "str",
    "country_probability": "float",
    "language": "str",
}
_BATCHES_A_ROW_GROUP = 4
_FORMULA = re.compile(r"[\t\r]|\s*[=+@-]")
_SIGNED_NUMBER = re.compile(r"[-+][0-9]+([.,][0-9]+)?([eE][-+]?[0-9]+)?")

_json = msgspec.json.Encoder(enc_hook=str)


class Writer:
    """Takes batches of predictions. Get one from `open_writer`."""

    def __init__(self, file: BinaryIO, path: Path | None) -> None:
        self.rows = 0
        """How many have been written."""
        self._file = file
        self._path = path
        self._carried_names: dict[str, str] = {}

    def write(
        self, fields: Mapping[str, Sequence | None], columns: Sequence[dict | None] | None = None
    ) -> None:
        """Writes a row for each position in `fields`, followed by that post's carried `columns`."""
        count = max((len(values) for values in fields.values() if values is not None), default=0)
        filled = [[None] * count if values is None else values for values in fields.values()]
        rows = [dict(zip(fields, values, strict=True)) for values in zip(*filled, strict=True)]
        if columns is not None:
            for row, carried in zip(rows, columns, strict=True):
                if carried:
                    for name, value in carried.items():
                        row[self._output_name(name, fields, carried)] = value
        with explained(self._path):
            self._write_rows(rows)
        self.rows += len(rows)

    def finish(self) -> None:
        """Writes whatever has to wait for the last row."""

    def close(self) -> None:
        """Releases what the writer holds besides its file."""

    def _write_rows(self, rows: list[Row]) -> None:
        self._file.write(_json.encode_lines(rows))
        self._file.flush()

    def _output_name(self, name: str, fields: Mapping, siblings: Mapping) -> str:
        """A carried column's name, kept apart from the fields even where case is ignored."""
        if name not in self._carried_names:
            output, taken = name, {*self._carried_names.values(), *siblings.keys() - {name}}
            while output.lower() in fields or output in taken:
                output = f"input_{output}"
            self._carried_names[name] = output
        return self._carried_names[name]


class _GeoJsonWriter(Writer):
    def __init__(self, file: BinaryIO, path: Path) -> None:
        super().__init__(file, path)
        file.write(b'{"type":"FeatureCollection","features":[')
        self._separator = b"\n"

    def _write_rows(self, rows: list[Row]) -> None:
        for row in rows:
            position = [row.get("lon"), row.get("lat")]
            geometry = None if None in position else {"type": "Point", "coordinates": position}
            feature = {"type": "Feature", "geometry": geometry, "properties": row}
            self._file.write(self._separator + _json.encode(feature))
            self._separator = b",\n"

    def finish(self) -> None:
        self._file.write(b"\n]}\n")


class _VarDialWriter(Writer):
    """Latitude and longitude alone. The scorer pairs line n with line n of the gold file."""

    def _write_rows(self, rows: list[Row]) -> None:
        for row in rows:
            lat, lon = row.get("lat"), row.get("lon")
            if lat is None or lon is None:
                raise GeoglotError(
                    f"{self._path} would be a VarDial submission, which needs coordinates for "
                    "every post. End the name in .csv, or use a model that predicts them and no "
                    "--max-radius-km."
                )
            self._file.write(f"{lat}\t{lon}\n".encode())


class _TableWriter(Writer):
    """A table states its columns first, and the last row may add one, so rows wait on disk."""

    def __init__(self, file: BinaryIO, path: Path) -> None:
        super().__init__(file, path)
        beside = path.parent if path.parent.is_dir() else None  # not so for a URL
        self._spool = tempfile.TemporaryFile(dir=beside)  # noqa: SIM115 - see `close`
        self._batches = 0
        self._kinds: dict[str, set[str]] = defaultdict(set)

    def close(self) -> None:
        with suppress(OSError):  # its unwritten rows no longer matter
            self._spool.close()

    def _write_rows(self, rows: list[Row]) -> None:
        names = dict.fromkeys(itertools.chain.from_iterable(rows))
        columns = {name: [row.get(name) for row in rows] for name in names}
        for name, values in columns.items():
            types = set(map(type, values))
            # Only numbers and times need a look at each value.
            plain = types <= {str, float, type(None)}
            self._kinds[name] |= (
                {kind.__name__ for kind in types} if plain else {*map(_kind, values)}
            )
        pickle.dump((len(rows), columns), self._spool)
        self._batches += 1

    def _names(self) -> list[str]:
        return list(self._kinds or _FIELD_KINDS)

    def _columns(self, convert: Callable[[Any], object]) -> Iterator[list[list]]:
        """Each batch, as a list for each of `_names`. `convert` sees the values of text columns."""
        self._spool.seek(0)
        for _ in range(self._batches):
            count, columns = pickle.load(self._spool)
            for name, values in columns.items():
                if self._kinds[name] <= {"str", "NoneType"}:  # which mostly repeat
                    converted = {value: convert(value) for value in set(values)}
                    columns[name] = list(map(converted.__getitem__, values))
                elif self._is_text(name):
                    columns[name] = list(map(convert, values))
            yield [columns.get(name, [None] * count) for name in self._names()]

    def _is_text(self, name: str) -> bool:
        return not self._kinds[name] <= {"float", "int", "long", "NoneType"}


def _kind(value: object) -> str:
    match value:
        case int() if abs(value) > 2**53:  # an id, which a float would round
            return "long" if abs(value) < 2**63 else "str"
        case datetime.datetime():
            return "zoned time" if value.tzinfo else "local time"
    return type(value).__name__


class _CsvWriter(_TableWriter):
    def finish(self) -> None:
        text, names = io.TextIOWrapper(self._file, "utf-8", newline=""), self._names()
        table = csv.writer(text)
        table.writerow(map(_csv_cell, names))
        for columns in self._columns(_csv_cell):
            table.writerows(zip(*columns, strict=True))
        text.detach()


def _csv_cell(value: object) -> object:
    """A spreadsheet runs text that starts like a formula, unless an apostrophe comes first."""
    if value is None or isinstance(value, int | float):
        return value
    text = _as_text(value)
    return f"'{text}" if _FORMULA.match(text) and not _SIGNED_NUMBER.fullmatch(text) else text


def _as_text(value: object) -> str:
    if isinstance(value, dict | list | tuple | bool):
        return _json.encode(value).decode()
    return str(value)


class _ParquetWriter(_TableWriter):
    def finish(self) -> None:
        import pyarrow as pa
        import pyarrow.parquet as pq

        schema = pa.schema([(name, self._arrow_type(name)) for name in self._names()])
        batches = self._columns(lambda value: value if value is None else _as_text(value))
        with pq.ParquetWriter(self._file, schema) as table:
            while group := list(itertools.islice(batches, _BATCHES_A_ROW_GROUP)):
                table.write_table(pa.concat_tables(pa.table(each, schema=schema) for each in group))

    def _is_text(self, name: str) -> bool:
        return str(self._arrow_type(name)) == "string"

    def _arrow_type(self, name: str) -> Any:
        """The type that holds all of a column's values exactly; failing that, text."""
        import pyarrow as pa

        kinds = self._kinds.get(name, set()) - {"NoneType"} or {_FIELD_KINDS.get(name, "str")}
        choices = (
            ({"bool"}, pa.bool_()),
            ({"int", "long"}, pa.int64()),
            ({"int", "float"}, pa.float64()),
            ({"bytes"}, pa.binary()),
            ({"date"}, pa.date32()),
            ({"local time"}, pa.timestamp("us")),
            ({"zoned time"}, pa.timestamp("us", "UTC")),
        )
        return next((arrow_type for holds, arrow_type in choices if kinds <= holds), pa.string())


WRITERS = {
    ".jsonl": Writer,
    ".csv": _CsvWriter,
    ".parquet": _ParquetWriter,
    ".geojson": _GeoJsonWriter,
    ".tsv": _VarDialWriter,
}


@contextmanager
def open_writer(path: str | os.PathLike, *, overwrite: bool) -> Iterator[Writer]:
    """A writer for the format that `path` ends in, or for JSON lines on standard output if "-".

    The file gets its name only when the block ends without an error.
    """
    if os.fspath(path) == "-":
        sys.stdout.flush()
        yield Writer(sys.stdout.buffer, None)
        return
    target = Path(path)
    writer_class = WRITERS.get(target.suffix.lower())
    if writer_class is None:
        raise GeoglotError(f"Cannot tell the format of {path}. End it in {', '.join(WRITERS)}.")
    with whole_file(target, overwrite) as file:
        with explained(target):
            writer = writer_class(file, target)
        with closing(writer):
            yield writer
            with explained(target):
                writer.finish()
