import numpy as np
import pytest
import tensorflow as tf

from geoglot.earth.sphere import to_vectors
from geoglot.models.centres import Centres
from geoglot.models.codes import label_codes, place_codes
from geoglot.models.layers.evidence import EvidenceTable
from geoglot.models.layers.votes import Poll, Votes, tally

IDS, WIDTH = 12, 5


@pytest.fixture
def posts():
    """Each post's ids, padded; its code; and its voter. Posts 0 and 1 have the same voter."""
    chance = np.random.default_rng(0)
    ids = np.stack([chance.permutation(IDS)[:6] for _ in range(20)])
    voters = np.array([1, *range(1, 20)])
    return ids, chance.normal(size=(20, WIDTH)).astype(np.float32)[voters], voters


def plain_tally(ids, codes, voters):
    sums, counts = np.zeros((IDS, WIDTH), np.float32), np.zeros(IDS, np.float32)
    votes = {
        (v, i): code for row, code, v in zip(ids, codes, voters, strict=True) for i in row if i
    }
    for (_, number), code in votes.items():
        sums[number] += code
        counts[number] += 1
    return sums, counts


def votes_of(posts, quorum=1):
    columns = *plain_tally(*posts), np.full(IDS, quorum, "f"), np.arange(IDS, dtype="i")
    votes = Votes(Poll(*map(tf.Variable, (*columns, np.zeros((IDS, 0), "f")))), [3, 2], 4)
    chance = np.random.default_rng(1)
    votes.set_weights([chance.normal(0, 0.2, weight.shape) for weight in votes.weights])
    return votes


def test_a_voter_counts_once_for_an_id(posts):
    ids, codes, voters = posts
    owners, steps = np.nonzero(ids)
    found = tally(ids[owners, steps], owners.astype("i"), codes, voters, IDS)
    for ours, theirs in zip(found, plain_tally(*posts), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-5)


@pytest.mark.parametrize("quorum", [1, 8])
def test_a_training_batch_meets_the_table_as_if_it_had_never_been_counted(posts, quorum):
    batch, rest = tuple(each[:4] for each in posts), [each[4:] for each in posts]
    left_out, never_in = votes_of(posts, quorum)(batch), votes_of(rest, quorum)(batch[0])
    for ours, theirs in zip(left_out, never_in, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=1e-4)
    assert not np.allclose(left_out[0], votes_of(posts, quorum)(batch[0])[0], atol=0.01)


def test_the_finished_table_gives_what_training_saw_and_is_saved_exactly(posts):
    votes, table, again = votes_of(posts), EvidenceTable(IDS, WIDTH), EvidenceTable(IDS, WIDTH)
    table.set_rows(votes.table())
    for ours, theirs in zip(table(posts[0]), votes(posts[0]), strict=True):
        np.testing.assert_allclose(ours, theirs, atol=0.02 * np.abs(theirs).max())
    table.save_own_variables(store := {})
    again.load_own_variables(store)
    assert store["levels"].dtype == np.int8
    np.testing.assert_allclose(again.table, table.table, rtol=1e-6)


def test_place_codes_are_alike_for_neighbours_even_across_the_date_line():
    directions = to_vectors([0, 0, 0, 0, 50], [179.9, -179.9, 170, 100, 0])
    shares = np.full(5, 0.2)
    codes = place_codes(Centres(directions, np.full(5, 12.0), np.log(shares)), shares, 5, seed=0)
    gaps = np.linalg.norm(codes - codes[0], axis=1)
    assert gaps[1] < gaps[2] < gaps[3]
    assert shares @ codes == pytest.approx(0, abs=1e-5)
    assert shares @ np.square(codes).sum(axis=1) == pytest.approx(1, abs=1e-3)


def test_a_label_that_every_post_has_says_nothing():
    assert not label_codes(np.ones(1), 1, seed=0).any()
