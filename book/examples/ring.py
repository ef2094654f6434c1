"""A model as a Python file:  mra run auc -p model book/examples/ring.py"""

import numpy as np

nodes = ["kinase", "factor", "inhibitor"]
start = [1.0, 1.0, 1.0, 1.0]  # the nodes, then the inhibitor's hidden mRNA


def rates(x: np.ndarray, p: np.ndarray, stimulus: float = 4.0) -> list[float]:
    kinase, factor, inhibitor, mrna = x
    return [
        p[0] * stimulus / (1 + inhibitor) - kinase,
        p[1] * 3 * kinase / (2 + kinase) - factor,
        2 * mrna - inhibitor,
        p[2] * factor**2 / (1 + factor**2) - mrna,
    ]
