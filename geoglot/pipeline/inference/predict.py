"""Post files to a file of predictions."""

import dataclasses
from collections.abc import Iterable

from geoglot.pipeline.inference.locator import Locator, as_locator
from geoglot.pipeline.inputs import find_sources
from geoglot.pipeline.progress import log
from geoglot.pipeline.staging import StrPath
from geoglot.posts import ReadOptions, Tally, open_writer, read_posts


def predict(
    inputs: StrPath | Iterable[StrPath],
    model: Locator | StrPath,
    out: StrPath,
    *,
    options: ReadOptions | None = None,
    overwrite: bool = False,
) -> Tally:
    """Writes a row for each post, in input order. The ending of `out` picks the format."""
    options = dataclasses.replace(options or ReadOptions(), labels=False)
    tally = Tally()
    posts = read_posts(find_sources(inputs), options, tally)
    with open_writer(out, overwrite=overwrite) as writer:
        for chunk, fields in as_locator(model).locate_posts(posts):
            carried = [post.columns for post in chunk] if options.keep_columns else None
            writer.write({"id": [post.id for post in chunk], **fields}, carried)
    log.info(tally.summary())
    return tally
