"""Answers and evaluations made visible: maps, the HTML report and the local page."""
