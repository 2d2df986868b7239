"""The maths. Arrays go in and frozen dataclasses come out; nothing here prints or opens files."""
