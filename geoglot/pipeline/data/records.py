"""The TFRecord schema: one `tf.train.Example` a post."""

import math
from collections.abc import Iterable, Sequence
from itertools import chain, pairwise

import tensorflow as tf

from geoglot.models.unicodecnn import MAX_ROWS
from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.hashing import author_hash
from geoglot.posts import Post

COMPRESSION = "GZIP"
# A wider box says no more than its country does, and Twitter's for the US is centred at sea.
WIDEST_BOX_KM = 2000.0
RECORDS_AT_ONCE = 8192
_ROW_BYTES = 8

# A label that a post lacks is left out of its record, and reads back as the default.
SCHEMA = {
    "text": tf.io.FixedLenFeature([], tf.string),
    "rows": tf.io.FixedLenFeature([], tf.string),
    "lat": tf.io.FixedLenFeature([], tf.float32, math.nan),
    "lon": tf.io.FixedLenFeature([], tf.float32, math.nan),
    "extent_km": tf.io.FixedLenFeature([], tf.float32, 0.0),
    "country": tf.io.FixedLenFeature([], tf.string, ""),
    "language": tf.io.FixedLenFeature([], tf.string, ""),
    "author": tf.io.FixedLenFeature([], tf.int64, 0),
}

WITHOUT_ROWS = {name: field for name, field in SCHEMA.items() if name != "rows"}

Records = dict[str, tf.Tensor]


def serialize(posts: Sequence[Post], encoder: CharacterEncoder) -> list[bytes]:
    """A record for each post. The batch is encoded in one call."""
    texts = [post.text.encode() for post in posts]
    rows = encoder(tf.constant(texts, tf.string))[:, :MAX_ROWS]
    packed = rows.values.numpy().astype("<i8").tobytes()
    spans = pairwise((rows.row_splits.numpy() * _ROW_BYTES).tolist())

    return [
        example(
            text=text,
            rows=packed[start:stop],
            lat=math.nan if post.lat is None else post.lat,
            lon=math.nan if post.lon is None else post.lon,
            extent_km=post.extent_km,
            country=(post.country or "").encode(),
            language=(post.language or "").encode(),
            author=author_hash(post.author),
        )
        for post, text, (start, stop) in zip(posts, texts, spans, strict=True)
    ]


def example(
    *,
    text: bytes,
    rows: bytes,
    lat: float,
    lon: float,
    extent_km: float,
    country: bytes,
    language: bytes,
    author: int,
) -> bytes:
    """One record, from values as `parse` gives them."""
    record = tf.train.Example()
    fields = record.features.feature
    fields["text"].bytes_list.value.append(text)
    fields["rows"].bytes_list.value.append(rows)
    if not math.isnan(lat):
        fields["lat"].float_list.value.append(lat)
        fields["lon"].float_list.value.append(lon)
        fields["extent_km"].float_list.value.append(extent_km)
    if country:
        fields["country"].bytes_list.value.append(country)
    if language:
        fields["language"].bytes_list.value.append(language)
    if author:
        fields["author"].int64_list.value.append(author)
    return record.SerializeToString(deterministic=True)


def parse(serialized: tf.Tensor) -> Records:
    """The fields of a batch of records, with `rows` as ragged int64 `[batch, (rows)]`."""
    records = tf.io.parse_example(serialized, SCHEMA)
    records["rows"] = tf.RaggedTensor.from_row_lengths(
        tf.io.decode_raw(tf.strings.reduce_join(records["rows"]), tf.int64),
        tf.cast(tf.strings.length(records["rows"]) // _ROW_BYTES, tf.int64),
        validate=False,
    )
    return records


def parse_all(batches: Iterable[tf.Tensor]) -> Records:
    """Many batches as one, without `rows`, which would take ten times the memory of the rest."""
    none = tf.constant([], tf.string)
    parts = [tf.io.parse_example(batch, WITHOUT_ROWS) for batch in chain([none], batches)]
    return {name: tf.concat([part[name] for part in parts], axis=0) for name in WITHOUT_ROWS}


def places(records: Records, widest_km: float = math.inf) -> tuple[tf.Tensor, tf.Tensor]:
    """Unit vector and extent in km, `[batch, 4]`, and whether the post has such a place."""
    known = tf.math.is_finite(records["lat"]) & (records["extent_km"] <= widest_km)
    lat, lon = (tf.where(known, records[axis], 0.0) * (math.pi / 180) for axis in ("lat", "lon"))
    columns = [tf.cos(lat) * tf.cos(lon), tf.cos(lat) * tf.sin(lon), tf.sin(lat)]
    return tf.stack([*columns, records["extent_km"]], axis=-1), known


def classes(names: tf.Tensor, labels: tuple[str, ...]) -> tuple[tf.Tensor, tf.Tensor]:
    """Each name's position among `labels`, or 0, and whether it is among them."""
    matches = tf.equal(names[:, None], tf.constant(labels, tf.string))
    positions = tf.cast(matches, tf.int64) * tf.range(len(labels), dtype=tf.int64)
    return tf.reduce_sum(positions, axis=-1), tf.reduce_any(matches, axis=-1)
