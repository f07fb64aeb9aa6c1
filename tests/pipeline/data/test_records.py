import numpy as np
import tensorflow as tf

from geoglot.pipeline.data.encoder import CharacterEncoder
from geoglot.pipeline.data.encoding_table import build_table
from geoglot.pipeline.data.records import parse, serialize
from geoglot.posts import Post


def test_packed_records_decode_bit_for_bit():
    chance = np.random.default_rng(0)
    texts = ["".join(map(chr, chance.integers(0, 0xD800, size))) for size in range(0, 400, 7)]
    encoder = CharacterEncoder(build_table())
    records = parse(serialize([Post(text) for text in texts], encoder))
    assert records["rows"].to_list() == encoder(tf.constant(texts)).to_list()
    assert [text.decode() for text in records["text"].numpy()] == texts


def test_labels_come_back_and_missing_ones_stay_missing():
    whole = Post("a", "1", -22.5, 17.25, "NA", "af", "invented-author", 12.0)
    serialized = serialize([whole, Post("b")], CharacterEncoder(build_table()))
    records = {name: values.numpy() for name, values in parse(serialized).items()}
    np.testing.assert_array_equal(records["lat"], [-22.5, np.nan])
    np.testing.assert_array_equal(records["lon"], [17.25, np.nan])
    assert records["extent_km"].tolist() == [12, 0]
    assert records["country"].tolist() == [b"NA", b""]
    assert records["language"].tolist() == [b"af", b""]
    assert records["author"].astype(bool).tolist() == [True, False]
    assert b"invented-author" not in serialized[0]
