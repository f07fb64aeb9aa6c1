"""`geoglot serve`: a page to type in, and TF Serving's REST API. Needs the `serve` extra."""
