"""Statistics that know nothing of networks' origins."""
