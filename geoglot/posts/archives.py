"""Compressed streams and zip archives, unpacked a block at a time.

The libraries' file objects will not do. When a stream is cut off, some drop the data that they
had already unpacked, and others take a damaged later part for the end of the file.
"""

import bz2
import itertools
import lzma
import re
import struct
import sys
import zipfile
from collections.abc import Callable, Iterator
from typing import Any, BinaryIO, NamedTuple

from isal import igzip_lib, isal_zlib

from geoglot.compression import zstd

Blocks = Iterator[bytes]
"""Pieces of a stream, none of them empty. Raises EOFError where the stream is cut off."""

BLOCK_BYTES = 2**16
COMPRESSION_ENDINGS = (".gz", ".gzip", ".bz2", ".xz", ".zst", ".zstd")
ZIP_SIGNATURE = b"PK\x03\x04"

# Large public dumps are made with `zstd --long=31`, which the default window refuses.
_ZSTD_OPTIONS = {zstd.DecompressionParameter.window_log_max.value: 31}
_BY_SIGNATURE: dict[bytes, Callable[[], Any]] = {
    # Unpacking is much of the cost of a tweet, and ISA-L does it faster than zlib.
    rb"\x1f\x8b": lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_GZIP),
    rb"BZh[1-9](1AY&SY|\x17rE8P)": bz2.BZ2Decompressor,
    rb"\xfd7zXZ\x00": lzma.LZMADecompressor,
    rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18": lambda: zstd.ZstdDecompressor(
        None, _ZSTD_OPTIONS
    ),
}
_BY_ZIP_METHOD: dict[int, Callable[[], Any]] = {
    zipfile.ZIP_DEFLATED: lambda: igzip_lib.IgzipDecompressor(igzip_lib.DECOMP_DEFLATE),
    zipfile.ZIP_BZIP2: bz2.BZ2Decompressor,
}

# PKWARE's APPNOTE, 4.3.7: flags, method, CRC, stored size, lengths of the name and the extras.
_LOCAL_HEADER = struct.Struct("<6xHH4xII4xHH")
_ENCRYPTED, _SIZES_FOLLOW_DATA = 0x01, 0x08
_SIZE_IN_EXTRAS = 0xFFFFFFFF


class DamageError(Exception):
    """Packed data that is wrong, rather than merely cut off."""


def file_blocks(file: BinaryIO) -> Blocks:
    return iter(lambda: file.read(BLOCK_BYTES), b"")


def next_blocks(file: BinaryIO, size_bytes: int) -> Blocks:
    """So many bytes from where the file stands."""
    while size_bytes:
        if not (block := file.read(min(size_bytes, BLOCK_BYTES))):
            raise EOFError
        size_bytes -= len(block)
        yield block


def peek(blocks: Blocks) -> tuple[bytes, Blocks]:
    """The first block, and all the blocks."""
    first = next(blocks, b"")
    return first, itertools.chain([first] if first else [], blocks)


def compression(start: bytes) -> Callable[[], Any] | None:
    """What unpacks a stream that starts so. Names are no guide: standard input has none."""
    return next((new for mark, new in _BY_SIGNATURE.items() if re.match(mark, start)), None)


def unpacked(blocks: Blocks, new_decompressor: Callable[[], Any]) -> Blocks:
    """The content of one or more streams in a row, as a collector that appends leaves them."""
    for data in blocks:
        while data := data.lstrip(b"\0"):  # padding
            decompressor = new_decompressor()
            yield from _unpack_stream(decompressor, itertools.chain([data], blocks))
            data = decompressor.unused_data


def _unpack_stream(decompressor: Any, blocks: Blocks) -> Blocks:
    while not decompressor.eof:
        data = next(blocks, None) if decompressor.needs_input else b""
        try:
            block = decompressor.decompress(data or b"", BLOCK_BYTES)
        except (OSError, igzip_lib.IsalError, lzma.LZMAError, zstd.ZstdError) as error:  # type: ignore[misc]
            raise DamageError(error) from None
        if block:
            yield block
        elif data is None and not decompressor.eof:
            raise EOFError


class Member(NamedTuple):
    """All that reading a file in a zip takes, so that the directory is parsed only once."""

    name: str
    offset: int
    stored_bytes: int
    crc: int | None = None

    def blocks(self, archive: BinaryIO) -> Blocks:
        flags, method, _ = _read_local_header(archive, self.offset)
        if flags & _ENCRYPTED or method not in (zipfile.ZIP_STORED, *_BY_ZIP_METHOD):
            raise OSError("it is encrypted or packed in a rare way, so unpack the archive first")
        blocks, crc = next_blocks(archive, self.stored_bytes), 0
        if method in _BY_ZIP_METHOD:
            blocks = _unpack_stream(_BY_ZIP_METHOD[method](), blocks)
        for block in blocks:
            crc = isal_zlib.crc32(block, crc)
            yield block
        if self.crc not in (None, crc):
            raise DamageError("wrong checksum")


def listed_members(archive: BinaryIO) -> list[Member] | None:
    """The members in a zip's directory, or None if that is missing or damaged."""
    try:
        listed = zipfile.ZipFile(archive).infolist()
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None
    return [Member(m.filename, m.header_offset, m.compress_size, m.CRC) for m in listed]


def surviving_members(archive: BinaryIO) -> Iterator[Member]:
    """The members of a zip that is cut off before its directory, from their own headers.

    A member that does not state its size is the last that can be found.
    """
    offset = 0
    while True:
        try:
            flags, method, member = _read_local_header(archive, offset)
        except DamageError:
            return
        if flags & _SIZES_FOLLOW_DATA or member.stored_bytes == _SIZE_IN_EXTRAS:
            if method == zipfile.ZIP_DEFLATED:  # which marks its own end
                yield Member(member.name, offset, sys.maxsize)
            return
        offset = archive.tell() + member.stored_bytes
        yield member


def _read_local_header(archive: BinaryIO, offset: int) -> tuple[int, int, Member]:
    """A member's flags, method and description. Leaves the archive at the member's data."""
    archive.seek(offset)
    header = archive.read(_LOCAL_HEADER.size)
    if len(header) < _LOCAL_HEADER.size or not header.startswith(ZIP_SIGNATURE):
        raise DamageError("a member's header is missing")
    flags, method, crc, stored, name_length, extras_length = _LOCAL_HEADER.unpack(header)
    name = archive.read(name_length + extras_length)[:name_length].decode(errors="replace")
    return flags, method, Member(name, offset, stored, crc)
