"""Files to a dataset. `load.load` is the way in."""
