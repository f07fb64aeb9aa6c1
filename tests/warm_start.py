"""Imported by the fork server, so that each process that a test kills starts at once."""

import pytest  # noqa: F401

import geoglot.api  # noqa: F401
from geoglot.beam_jobs.prepare import build_table

build_table()
