"""The dataset, and what is done to it before fitting."""
