"""The report: its paragraph, its content, and its Markdown and HTML forms."""
