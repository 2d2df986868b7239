"""MAT files, v4 to v7.3, as a tree of named variables."""
