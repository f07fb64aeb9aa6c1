"""Fitting a network to a dataset, and calibrating it."""
