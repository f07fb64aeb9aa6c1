"""The cleaning that every architecture's text gets, as graph operations."""

import tensorflow as tf
import tensorflow_text

MAX_CHARACTERS = 100_000

# Printable ASCII only, since Japanese and Chinese go on after a link with no space.
_LINK = r"(?i:https?)://[!-~]*"


def clean(text: tf.Tensor) -> tf.Tensor:
    """Replaces invalid UTF-8, normalises to NFKC, removes links and trims the ends.

    Mentions and hashtags stay. Only the first `MAX_CHARACTERS` characters are read.
    """
    text = tf.strings.unicode_transcode(text, "UTF-8", "UTF-8")
    text = tf.strings.substr(text, 0, MAX_CHARACTERS, unit="UTF8_CHAR")
    text = tensorflow_text.normalize_utf8(text, "NFKC")
    return tf.strings.strip(tf.strings.regex_replace(text, _LINK, ""))
