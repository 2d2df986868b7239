"""Prediction: the posterior predictive of one degree or of their average, and its inverse."""
