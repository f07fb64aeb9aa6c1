"""Zstandard, which is in the standard library from Python 3.14 and a backport before that."""

import sys

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

FAST_AND_CHECKED = {
    zstd.CompressionParameter.compression_level.value: 1,
    zstd.CompressionParameter.checksum_flag.value: 1,
}
"""The options of what geoglot compresses."""
