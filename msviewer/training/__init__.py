"""Datasets, folds and metrics: how models are made and measured."""
