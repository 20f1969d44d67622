"""Predicting which tests kill which mutants, without running them."""
