"""What the columns of a table mean, whatever its format: roles, dates and missing values."""
