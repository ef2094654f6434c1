"""Part I: Modular Response Analysis of perturbation data (Thomaseth et al. 2018)."""
