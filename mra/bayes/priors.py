"""What the model believes before it sees any data. All of it is our choice.

A pair (median, spread) is a log-normal prior: the spread is the standard deviation of the log.
"""

# Wiring. The share of pairs that are edges is learned, and so is whether a few hubs hold most.
INPUTS_PER_NODE = 1.7
DENSITY_SPREAD = 0.7  # of the log odds
EVENNESS, EVENNESS_SPREAD = 2.0, 1.5  # per node; low values let sources differ in out-degree

# Edges. Each is a curve from the catalogue in curves.py, times a gain.
CURVES = 64
STEEPEST = 4.0  # Hill exponent
OCCUPANCY = (0.0, 0.9)  # centre and scale of its log odds
LEAKIEST = 0.6
GAIN_SPREAD = 0.4
TYPICAL_RESPONSE, TYPICAL_RESPONSE_SPREAD = 0.6, 0.4  # a network's usual |r|, which is learned
CONFORMITY = 0.5  # how far an edge's |r| is drawn from its curve's own towards the usual one

# Model error, in log fold change. It has the heavy tails of Student's t with 3 degrees of freedom.
WOBBLE, WOBBLE_SPREAD = 0.015, 0.8  # of a node in any condition; learned per node
MISFIT = 0.06  # per unit of response: inputs need not multiply
DOSE_ERROR = 0.1  # per unit of log strength: a node need not follow its target one for one
UNKNOWN_DOSE = 1.0
SATURATION = 2.0  # the two errors above stop growing at this log fold change

# Measurement noise: (sigma_eta, sigma_epsilon as a share of the control level).
NOISE = (0.12, 0.04)
NOISE_SPREAD = (0.8, 1.2)  # of the assay's typical value
NOISE_BETWEEN_NODES = (0.25, 0.6)
