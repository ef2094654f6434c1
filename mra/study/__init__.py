"""Monte Carlo studies of any model: loading it, simulating designs, and grids of them."""
