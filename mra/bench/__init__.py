"""At the bench: fit a lab's own perturbation table, and plan its next experiment."""
