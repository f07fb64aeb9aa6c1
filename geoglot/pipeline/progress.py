"""Progress and counts, for the `geoglot` logger. The command line sends it to standard error."""

import logging

log = logging.getLogger("geoglot")

SECONDS_BETWEEN_LINES = 60
