"""HTML and SVG for the console and for report files. It takes plain values, and no server code.

Text is escaped wherever it is given; only what these functions return is trusted as markup.
"""

from mailtailor.reports.document import document, section, table
from mailtailor.reports.roc import Curve, roc_chart

__all__ = ["Curve", "document", "roc_chart", "section", "table"]
