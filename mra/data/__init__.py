"""Data that ship with the book."""
