"""Workbooks (xlsx, xls and ods) as a sheet of cells."""
