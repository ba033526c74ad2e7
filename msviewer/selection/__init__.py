"""Feature selection, as scikit-learn estimators."""
