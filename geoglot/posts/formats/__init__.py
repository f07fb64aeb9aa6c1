"""One reader for each format. A reader yields a post, or None where it has skipped a record."""
