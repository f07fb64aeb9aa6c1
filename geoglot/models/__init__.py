"""Keras layers, heads and architectures."""
