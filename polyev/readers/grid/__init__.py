"""Sheets of cells, from text or a workbook: finding the table, and reading its rows."""
