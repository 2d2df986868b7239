"""From options and data to a weighted set of (noise setting, degree) candidates."""
