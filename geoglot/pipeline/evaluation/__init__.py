"""Scores a model on posts whose places are known."""
