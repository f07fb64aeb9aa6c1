"""Parquet files, a batch of rows at a time."""

import tempfile
from collections.abc import Iterator
from typing import IO

from geoglot.posts.content import MAX_RECORD_BYTES, too_large
from geoglot.posts.formats.columns import RowReader
from geoglot.posts.intake import Intake
from geoglot.posts.post import Post
from geoglot.posts.source import Span

SIGNATURE = b"PAR1\x15"  # the magic number, and the first byte of a page's header

_BATCH_ROWS = 1024


def read(file: IO[bytes], intake: Intake, span: Span | None = None) -> Iterator[Post | None]:
    import pyarrow as pa

    try:
        yield from _read_rows(file, intake, span)
    except (pa.ArrowException, ValueError, OverflowError) as error:
        raise intake.error(
            f"this Parquet file is damaged or cut off ({error}). Fetch or write it again."
        ) from None


def read_copy(blocks: Iterator[bytes], intake: Intake) -> Iterator[Post | None]:
    """Parquet's index is at its end, so a stream that cannot seek is first copied to disk."""
    with tempfile.TemporaryFile() as copy:
        copy.writelines(blocks)
        yield from read(copy, intake)


def row_groups(file: IO[bytes]) -> int:
    """How many there are, or 0 in a damaged file, which `read` explains."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    try:
        return pq.ParquetFile(file).num_row_groups
    except (pa.ArrowException, ValueError):
        return 0


def _read_rows(file: IO[bytes], intake: Intake, span: Span | None) -> Iterator[Post | None]:
    import pyarrow as pa
    import pyarrow.parquet as pq

    table = pq.ParquetFile(file, buffer_size=2**20, pre_buffer=False)
    rows = RowReader("Parquet", table.schema_arrow.names, intake)
    rows.check_header()
    wanted = None
    if not intake.options.keep_columns:
        used = rows.used_names()
        wanted = [name for name in dict.fromkeys(rows.names) if name in used]

    first, stop = span or (0, table.num_row_groups)
    intake.line = sum(table.metadata.row_group(index).num_rows for index in range(first))
    for index in range(first, stop):
        group = table.metadata.row_group(index)
        row_bytes = group.total_byte_size // max(group.num_rows, 1)
        if row_bytes > MAX_RECORD_BYTES:
            raise too_large(intake, intake.line + 1)
        size = min(_BATCH_ROWS, MAX_RECORD_BYTES // max(row_bytes, 1))
        for batch in table.iter_batches(size, [index], wanted, use_threads=False):
            rows = RowReader("Parquet", batch.schema.names, intake)
            columns = batch.columns
            for role, at in rows.positions.items():
                # Impala and old Spark write strings as binary.
                if pa.types.is_binary(columns[at].type) and role not in ("latlon", "lonlat"):
                    columns[at] = columns[at].cast(pa.string())
            text = columns[rows.positions["text"]]
            if text.nbytes > MAX_RECORD_BYTES:
                for line, value in enumerate(text, intake.line + 1):
                    if len(str(value).encode()) > MAX_RECORD_BYTES:
                        raise too_large(intake, line)
            for cells in zip(*(column.to_pylist() for column in columns), strict=True):
                intake.line += 1
                yield rows.read(cells)
