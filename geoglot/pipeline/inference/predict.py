"""Post files to a file of predictions."""

import dataclasses
import os
from collections.abc import Iterable

from geoglot.errors import GeoglotError
from geoglot.pipeline.inference.locator import Columns, Locator, as_locator
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath
from geoglot.posts import Post, ReadOptions, Tally, open_writer, read_posts
from geoglot.posts.authors import with_an_author
from geoglot.posts.writers import Writer


def predict(
    inputs: StrPath | Iterable[StrPath],
    model: Locator | StrPath | None,
    out: StrPath,
    *,
    by_author: bool = False,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Tally:
    """Writes a row for each post, in input order. The ending of `out` picks the format.

    Args:
        model: None is the bundled one.
        by_author: Write a row for each author instead, in order of first appearance.
    """
    options = dataclasses.replace(options or ReadOptions(), labels=False)
    if by_author and options.keep_columns:
        raise GeoglotError("an author's row has no one post's columns; leave out --keep-columns")
    if by_author and os.fspath(out).lower().endswith(".tsv"):
        raise GeoglotError(f"{out} would be a VarDial file, which names no author; use .csv")
    tally = Tally()
    posts = read_posts(find_sources(inputs), options, tally)
    with open_writer(out, overwrite=overwrite) as writer:
        locator = as_locator(model)
        if by_author:
            predictions = locator.locate_authors(with_an_author(posts, tally))
        else:
            predictions = locator.locate_posts(posts)
        write_predictions(predictions, writer, options, by_author)
    log.info(tally.summary())
    return tally


def write_predictions(
    predictions: Iterable[tuple[list[Post], Columns]],
    writer: Writer,
    options: ReadOptions,
    by_author: bool = False,
) -> None:
    for chunk, fields in predictions:
        ids = [post.id for post in chunk]
        names = {"id": ids, "author": ids} if by_author else {"id": ids}
        carried = [post.columns for post in chunk] if options.keep_columns else None
        writer.write(names | fields, carried)
