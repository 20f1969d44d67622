"""Features, classifiers, ranking and evaluation."""
