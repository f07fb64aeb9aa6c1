"""Where a short text was written, from the text alone."""
