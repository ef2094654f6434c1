"""Figures. Each function returns a matplotlib Figure or draws on given axes."""
