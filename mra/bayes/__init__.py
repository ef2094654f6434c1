"""One Bayesian model of the whole network and of the measurement noise."""
