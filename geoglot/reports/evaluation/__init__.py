"""An evaluation as one self-contained HTML file."""

from geoglot.reports.evaluation.report import report_html

__all__ = ["report_html"]
