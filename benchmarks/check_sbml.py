"""Check two curated BioModels against values found with libroadrunner's own solvers.

    uv run python benchmarks/check_sbml.py FOLDER

FOLDER holds BIOMD0000000009.xml (Huang and Ferrell 1996) and BIOMD0000000010.xml (Kholodenko 2000).
"""

import sys
from pathlib import Path

import numpy as np

import mra


def main(folder: Path) -> None:
    nodes = {"P_KKK": "KKK", "PP_KK": "KK", "PP_K": "K"}
    cascade = mra.load_model(folder / "BIOMD0000000009.xml", nodes, {"E1": 2e-6})
    expected = [[-1, -0.0156, 0], [2.587, -1, -0.0257], [0, 2.437, -1]]
    np.testing.assert_allclose(cascade.steady_state(), [2e-5, 7.75e-3, 7.63e-3], rtol=0.05)
    np.testing.assert_allclose(cascade.local_responses(), expected, atol=5e-4)
    print(
        "Huang and Ferrell:", cascade.steady_state(), cascade.local_responses().round(4), sep="\n"
    )
    try:
        nodes = {"MKKK_P": "MKKK", "MKK_PP": "MKK", "MAPK_PP": "MAPK"}
        mra.load_model(folder / "BIOMD0000000010.xml", nodes)
    except mra.InputError as refusal:
        assert "oscillates" in str(refusal), refusal
        print("Kholodenko:", refusal)
    else:
        sys.exit("The oscillating model was not refused.")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
