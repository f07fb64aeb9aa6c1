"""The cleaning that every architecture's text gets, as graph operations."""

import tensorflow as tf
import tensorflow_text

MAX_CHARACTERS = 100_000

# Printable ASCII only, since Japanese and Chinese go on after a link with no space.
LINK = r"(?i:https?)://[!-~]*"
_WORD = r"[\pL\pN][\pL\pM\pN_]*"
_TOKEN = rf"[#@]?{_WORD}(?:['’-]{_WORD})*|\p{{So}}"


def clean(text: tf.Tensor) -> tf.Tensor:
    """Replaces invalid UTF-8, normalises to NFKC, removes links and trims the ends.

    Mentions and hashtags stay. Only the first `MAX_CHARACTERS` characters are read.
    """
    text = tf.strings.unicode_transcode(text, "UTF-8", "UTF-8")
    text = tf.strings.substr(text, 0, MAX_CHARACTERS, unit="UTF8_CHAR")
    text = tensorflow_text.normalize_utf8(text, "NFKC")
    return tf.strings.strip(tf.strings.regex_replace(text, LINK, ""))


def tweet_tokens(text: tf.Tensor) -> tf.RaggedTensor:
    """Lower-case words, #hashtags, @mentions and emoji of the cleaned text, `[batch, (tokens)]`.

    Punctuation is dropped.
    """
    text = tf.strings.lower(clean(text), encoding="utf-8")
    # One pass keeps each token and drops what lies before it, which is faster than a regex split.
    return tf.strings.split(tf.strings.regex_replace(text, rf"(?s).*?(?:({_TOKEN})|$)", r"\1 "))
