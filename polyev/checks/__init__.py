"""Checks of a fit: residuals, influence, sensitivity and warnings."""
