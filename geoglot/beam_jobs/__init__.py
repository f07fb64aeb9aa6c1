"""Beam jobs: thin transforms around plain functions."""
