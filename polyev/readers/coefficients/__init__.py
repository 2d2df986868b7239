"""Supplied coefficients, in the layouts in which people store them."""
