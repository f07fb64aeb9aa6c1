"""The default architecture's table, as training holds it: raw counts, and how far to trust them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import keras
import numpy as np
import tensorflow as tf
from numpy.typing import NDArray

from geoglot.models.layers.evidence import present
from geoglot.models.layers.row_sums import row_sums, spread_sums

KINDS = 16

_IMAGINED_VOTERS = 6.0  # they use every n-gram everywhere, which shrinks a rare one's mean to zero
_FIRST_TRUST = 3.0
# Trust spans factors of a hundred, so its logarithm has to move faster than other weights do.
_TRUST_PACE = 3.0
_ROWS_AT_ONCE = 65_536


@dataclass(frozen=True)
class Poll:
    """What the training posts say about each id. A voter is one author in one place.

    Attributes:
        sums: `[ids, width]`, the codes of the voters who used the id, added up.
        voters: `[ids]`, how many they are.
        quorums: `[ids]`, how many voters an id needs to be in the vocabulary.
        kinds: `[ids]`, below `KINDS`: 3-gram, word, hashtag and so on.
        inherited: `[ids, any width]`, the rows of the model that training goes on from.
    """

    sums: tf.Variable
    voters: tf.Variable
    quorums: tf.Variable
    kinds: tf.Variable
    inherited: tf.Variable


class Trust(keras.layers.Layer):
    """Makes rows of evidence from sums: each part's mean code, times a learned factor.

    The factor depends on the id's kind, on its voters' number and on how well they agree, but not
    on which id it is. With no `units` it depends on nothing.

    Args:
        widths: Of the parts of a code: the place's, the country's, the language's.
    """

    def __init__(self, widths: Sequence[int], units: int, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        parts = len(widths)
        self.membership = np.repeat(np.eye(parts, dtype=np.float32), widths, axis=0)
        self.units = units
        if units:
            normal = keras.initializers.RandomNormal(stddev=0.45)
            self.of_kind = self.add_weight((KINDS, units), normal, name="of_kind")
            self.of_votes = self.add_weight((1 + 2 * parts, units), normal, name="of_votes")
            self.to_trust = self.add_weight((KINDS + units, parts), "zeros", name="to_trust")

    def call(self, sums: tf.Tensor, voters: tf.Tensor, kinds: tf.Tensor) -> tf.Tensor:
        voters = voters[:, None]
        trust = tf.tile(_FIRST_TRUST / (voters + _IMAGINED_VOTERS), [1, self.membership.shape[1]])
        if self.units:
            lengths = tf.sqrt(tf.square(sums) @ self.membership)
            # Voters who agree by chance alone give a length of about √voters.
            significance = 2 * tf.math.log(lengths * tf.math.rsqrt(voters + 1e-3) + 0.3)
            agreement = 3 * lengths / (voters + 1) - 1.5
            votes = tf.concat([tf.math.log1p(voters) / 2 - 1, significance, agreement], axis=1)
            kinds = tf.one_hot(kinds, KINDS)
            hidden = tf.tanh(kinds @ self.of_kind.value + votes @ self.of_votes.value)
            logs = tf.concat([kinds, hidden], axis=1) @ self.to_trust.value
            trust *= tf.exp(tf.minimum(_TRUST_PACE * logs, 10.0))
        return sums * (trust @ self.membership.T)


class Votes(keras.layers.Layer):
    """Gives what `EvidenceTable` will give, from a `Poll`.

    A training batch comes as `(ids, codes, voters)`, and its own votes are taken out of the poll.
    Each post then meets the table as an unseen post will. Taking out only the post's own vote would
    give its answer away: in the row of a very common n-gram, nothing else differs between posts.
    """

    def __init__(self, poll: Poll, widths: Sequence[int], trust_units: int, **kwargs: Any) -> None:
        super().__init__(dtype="float32", **kwargs)
        self.poll, self.trust = poll, Trust(widths, trust_units)

    def call(
        self, inputs: tf.Tensor | tuple[tf.Tensor, ...], training: bool = False
    ) -> tuple[tf.Tensor, tf.Tensor]:
        ids, *ballots = tf.nest.flatten(inputs)
        uses, owners = present(ids)
        distinct, which = tf.unique(uses)
        sums, voters = tf.gather(self.poll.sums, distinct), tf.gather(self.poll.voters, distinct)
        if ballots:
            codes, who = ballots
            own_sums, own_voters = tally(which, owners, codes, who, tf.size(distinct))
            sums, voters = sums - own_sums, voters - own_voters
        rows, known = self._rows(distinct, sums, voters)
        by_post = which, owners, tf.shape(ids)[0]
        return row_sums(rows, *by_post, training), row_sums(known, *by_post)

    def table(self) -> NDArray[np.float32]:
        """Every id's row, for `EvidenceTable`."""
        poll, ids = self.poll, self.poll.sums.shape[0]
        table = np.empty((ids, poll.inherited.shape[1] + poll.sums.shape[1]), np.float32)
        for start in range(0, ids, _ROWS_AT_ONCE):
            some = tf.range(start, min(start + _ROWS_AT_ONCE, ids))
            rows, _ = self._rows(some, tf.gather(poll.sums, some), tf.gather(poll.voters, some))
            table[start : start + _ROWS_AT_ONCE] = rows
        return table

    def _rows(
        self, ids: tf.Tensor, sums: tf.Tensor, voters: tf.Tensor
    ) -> tuple[tf.Tensor, tf.Tensor]:
        """The rows of these ids, and whether the vocabulary would have them: 1 or 0."""
        known = tf.cast(voters >= tf.gather(self.poll.quorums, ids), tf.float32)
        counted = (known * tf.minimum(voters, 1.0))[:, None]
        rows = self.trust(sums * counted, voters, tf.gather(self.poll.kinds, ids))
        if self.poll.inherited.shape[1]:
            rows = tf.concat([tf.gather(self.poll.inherited, ids), rows], axis=1)
        return rows, known[:, None]


def tally(
    uses: tf.Tensor, owners: tf.Tensor, codes: tf.Tensor, voters: tf.Tensor, ids: tf.Tensor
) -> tuple[tf.Tensor, tf.Tensor]:
    """For each of `ids` ids, the sum of its voters' codes and their number.

    Post `owners[i]` uses id `uses[i]`; a post lists an id once, and owners do not fall. A voter
    counts once for an id, with the code of their first post that uses it. A post whose voter is
    negative abstains.
    """
    _, voter, posts_of_voter = tf.unique_with_counts(voters, tf.int64)
    # Only a voter with several posts here can use an id twice.
    doubtful = tf.where(tf.gather(tf.gather(posts_of_voter, voter) > 1, owners))[:, 0]
    votes = tf.gather(voter, tf.gather(owners, doubtful)) * tf.cast(ids, tf.int64)
    distinct, which = tf.unique(votes + tf.cast(tf.gather(uses, doubtful), tf.int64))
    firsts = tf.math.unsorted_segment_min(doubtful, which, tf.size(distinct))
    again = doubtful[tf.gather(firsts, which) != doubtful]
    valid = tf.gather(voters >= 0, owners)
    valid = tf.tensor_scatter_nd_update(valid, again[:, None], tf.zeros_like(again, tf.bool))
    cast = tf.where(valid)[:, 0]
    chosen, posts = tf.gather(uses, cast), tf.gather(owners, cast)
    sums = spread_sums(codes, chosen, posts, ids)
    return sums, tf.math.unsorted_segment_sum(tf.ones_like(chosen, tf.float32), chosen, ids)
