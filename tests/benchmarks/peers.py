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


def knn(train, labels, queries):
    from scipy.spatial.distance import cdist

    return labels[cdist(queries, train, "sqeuclidean").argmin(axis=1)]


def sklearn_knn(train, labels, queries):
    from sklearn.neighbors import KNeighborsClassifier

    return KNeighborsClassifier(1).fit(train, labels).predict(queries)


def lbp_features(image):
    from skimage.feature import local_binary_pattern

    codes = local_binary_pattern(image, 8, 1, "ror")[1:-1, 1:-1].astype(np.uint8)
    return np.bincount(codes.ravel(), minlength=256)[LEAST_TURNS] / codes.size


LEAST_TURNS = sorted({min((c >> n | c << 8 - n) % 256 for n in range(8)) for c in range(256)})


def letrist_features(image):
    from scipy.ndimage import convolve1d

    from texref.baselines.letrist import RATIO_CUTS, SHAPE_CUT, SIGMAS, gaussian_taps

    pixels, shapes, ratios = image.astype(float), [], []
    for sigma in SIGMAS:
        taps = gaussian_taps(sigma)
        down = [convolve1d(pixels, each, 0) for each in taps]
        x, y, xx, xy, yy = (
            convolve1d(down[i], taps[j], 1) for i, j in ((0, 1), (1, 0), (0, 2), (1, 1), (2, 0))
        )
        g, d = np.sqrt(x * x + y * y), np.sqrt(np.square(xx - yy) + 4 * xy * xy)
        laplacian, edge = xx + yy, d * SHAPE_CUT
        s = (laplacian > -edge).view(np.uint8) + (laplacian > edge)
        shapes.append(4 * s + 2 * (g > 2 * g.mean()).view(np.uint8) + (d > 2 * d.mean()))
        ratios.append(sum((d > g * cut).view(np.uint8) for cut in RATIO_CUTS))
    counts = [
        np.bincount((12 * shapes[0] + shapes[1]).ravel(), minlength=144),
        np.bincount((12 * shapes[1] + shapes[2]).ravel(), minlength=144),
        np.bincount((25 * ratios[0] + 5 * ratios[1] + ratios[2]).ravel(), minlength=125),
    ]
    return np.sqrt(np.concatenate(counts) / image.size)
