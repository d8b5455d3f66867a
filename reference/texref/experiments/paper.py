"""The accuracies that paper 1 prints, in percent, by its own data set and our method's name.

Our copy of paper 2 lacks its tables. Its text gives only "over 99%".
"""

MEANS = {
    "rotation": {
        "Brodatz": {"lbp": 85.48, "logpolar": 91.25, "gf": 93.17},
        "Mondial Marmi": {"lbp": 84.73, "logpolar": 90.74, "gf": 93.11},
        "Outex": {"lbp": 77.74, "logpolar": 75.99, "gf": 80.05},
        "Vectorial": {"lbp": 74.41, "logpolar": 96.34, "gf": 96.25},
    },
    "scale": {
        "Brodatz": {"lbp": 39.2482, "logpolar": 88.7674, "gf": 90.5157},
        "Mondial Marmi": {"lbp": 33.6647, "logpolar": 81.2481, "gf": 83.6174},
        "Outex": {"lbp": 19.4949, "logpolar": 77.2222, "gf": 77.8989},
        "Vectorial": {"lbp": 54.5736, "logpolar": 97.4715, "gf": 97.5},
    },
    "rotation-scale": {
        "Brodatz": {"lbp": 37.8702, "logpolar": 79.7404, "gf": 82.3846},
        "Mondial Marmi": {"lbp": 33.5938, "logpolar": 74.1956, "gf": 77.3611},
        "Outex": {"lbp": 16.4926, "logpolar": 60.1617, "gf": 63.2012},
        "Vectorial": {"lbp": 46.1125, "logpolar": 90.0812, "gf": 89.0563},
    },
}
BRODATZ_ROTATION_BY_K = {
    "3": {"lbp": 84.71, "logpolar": 87.60, "gf": 91.35},
    "5": {"lbp": 83.94, "logpolar": 83.71, "gf": 88.71},
}
# fmt: off
BRODATZ_GF_BY_CONDITION = {
    "0°": 100, "10°": 91.83, "20°": 95.67, "30°": 95.19, "40°": 91.35,
    "50°": 89.90, "60°": 88.46, "70°": 91.83, "80°": 94.71, "90°": 92.79,
    "×1": 67.3077, "×1.2": 82.6923, "×1.4": 89.9038, "×1.6": 91.3462, "×1.8": 97.5962, "×2": 100,
    "×2.2": 99.0385, "×2.4": 95.1923, "×2.6": 93.75, "×2.8": 90.3846, "×3": 88.4615,
}
# fmt: on
_LIKENESSES = {
    "brodatz": "Brodatz",
    "rotate": "Brodatz",
    "synthetic": "Vectorial",
    "vectorial": "Vectorial",
    "marmi": "Mondial Marmi",
    "outex": "Outex",
}


def counterpart(name: str) -> str | None:
    """Return the paper's data set that one of ours, or a user's folder, stands beside."""
    return next((theirs for word, theirs in _LIKENESSES.items() if word in name.lower()), None)
