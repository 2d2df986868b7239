"""Files to datasets. `load` is the way in.

`formats` opens a file as a `table.Table`: text and workbooks through `grid`, and MAT and JSON
through `variables`. `columns` gives the table's columns their roles, and `series` makes datasets.
"""
