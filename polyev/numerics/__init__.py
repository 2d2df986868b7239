"""The linear algebra: bases, whitening, factorisation and the box integral."""
