"""The papers' classifiers, as scikit-learn estimators."""
