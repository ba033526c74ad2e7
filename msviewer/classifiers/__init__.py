"""The papers' classifiers, as scikit-learn estimators."""

from msviewer.classifiers.anfis import AnfisClassifier
from msviewer.classifiers.bayesian_mlp import BayesianMlpClassifier
from msviewer.classifiers.hmm import HmmClassifier
from msviewer.classifiers.hybrid import HybridClassifier

__all__ = ["AnfisClassifier", "BayesianMlpClassifier", "HmmClassifier", "HybridClassifier"]
