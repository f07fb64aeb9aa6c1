"""Sphere geometry, cities and countries. Imports neither TensorFlow nor Beam."""

EARTH_RADIUS_KM = 6371.0
