"""Maps, drawn offline with matplotlib's objects and none of pyplot's global state."""

from geoglot.reports.maps.answers import Panel, density_png, panels_png

__all__ = ["Panel", "density_png", "panels_png"]
