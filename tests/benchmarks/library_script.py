"""What a user of the libraries would write in place of texref train and texref evaluate.

python -m tests.benchmarks.library_script train|evaluate gf|pbe FOLDER FILE.npz
"""

import sys
from pathlib import Path

import numpy as np
from PIL import Image

from tests.benchmarks.peers import gf_features, pbe_features

action, method, folder, file = sys.argv[1:]
paths = sorted(Path(folder).glob("*/*.png"))
labels = np.array([path.parent.name for path in paths])
images = [np.asarray(Image.open(path).convert("L")) for path in paths]
saved = (
    np.load(file) if action == "evaluate" else {"tile": min(128, *(min(i.shape) for i in images))}
)
tile = int(saved["tile"])


def describe(image):
    if method == "gf":
        return gf_features(image)
    # Only the central tile, which spares it the few images of KTH_TIPS that hold two.
    image = np.pad(image, [(0, max(tile - side, 0)) for side in image.shape], "symmetric")
    top, left = ((side - tile) // 2 for side in image.shape)
    return pbe_features(image[top : top + tile, left : left + tile])


features = np.array([describe(image) for image in images])
if action == "train":
    np.savez(file, features=features, labels=labels, tile=tile)
else:
    from sklearn.neighbors import KNeighborsClassifier

    print(KNeighborsClassifier(1).fit(saved["features"], saved["labels"]).score(features, labels))
