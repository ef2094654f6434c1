"""Part II: networks learned from observational data (Nagarajan and Scutari 2013)."""
