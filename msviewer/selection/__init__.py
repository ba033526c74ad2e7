"""Feature selection, as scikit-learn estimators."""

from msviewer.selection.whale import WhaleSelector

__all__ = ["WhaleSelector"]
