"""The Post record, a reader for each format, and writers for predictions.

Imports neither TensorFlow nor Beam.
"""

from geoglot.posts.options import ReadOptions
from geoglot.posts.post import Post
from geoglot.posts.reading import read_posts, read_source
from geoglot.posts.source import Source
from geoglot.posts.tally import Tally
from geoglot.posts.writers import open_writer

__all__ = ["Post", "ReadOptions", "Source", "Tally", "open_writer", "read_posts", "read_source"]
