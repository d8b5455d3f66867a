"""The fastest library code that we know for each job. The benchmark races against it.

Each imports its own libraries, so that a whole process pays only for those that it uses.
"""

import numpy as np


def gf_features(image):
    down = image[:-2] ^ image[1:-1] ^ image[2:]
    operated = down[:, :-2] ^ down[:, 1:-1] ^ down[:, 2:]
    cumulative = np.bincount(operated.ravel(), minlength=256).cumsum(dtype=float)
    return cumulative / np.linalg.norm(cumulative)


def wavedec2(image, wavelet):
    import pywt

    return pywt.wavedec2(image, wavelet, "periodization", 3)


def pbe_features(image):
    from scipy.ndimage import uniform_filter

    coarse, *levels = wavedec2(image, "haar")
    features = []
    for band in [coarse, *(band for level in levels for band in level)]:
        magnitudes = np.abs(band)
        keys = np.floor(magnitudes.ravel() * 2.0**20 + 0.5)
        count = max(1, keys.size * 30 // 100)
        cut = np.partition(keys, -count)[-count]
        above = np.flatnonzero(keys > cut)
        chosen = np.concatenate([above, np.flatnonzero(keys == cut)[: count - len(above)]])
        energies = uniform_filter(magnitudes, 5, mode="constant")
        # Patches that overhang the edge were divided by 25 too.
        energies[[0, 1, -2, -1]] *= EDGE[:, None]
        energies[:, [0, 1, -2, -1]] *= EDGE
        features.append(np.sort(energies.ravel()[chosen])[::-1])
    return np.concatenate(features)


EDGE = 5 / np.array([3, 4, 4, 3])


def sklearn_knn(train, labels, queries, k=1):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(k).fit(train, labels).predict(queries)
