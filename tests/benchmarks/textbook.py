"""Nested loops over NumPy arrays, as a textbook would write them. The plain engine's peers."""

import numpy as np


def gf_features(image):
    counts = np.zeros(256)
    for row in range(image.shape[0] - 2):
        for col in range(image.shape[1] - 2):
            total = 0
            for i in range(3):
                for j in range(3):
                    total ^= image[row + i, col + j]
            counts[total] += 1
    return counts.cumsum() / np.linalg.norm(counts.cumsum())


def dwt(signal, taps):
    result = np.zeros(len(signal) // 2)
    for k in range(len(result)):
        for j in range(len(taps)):
            result[k] += taps[j] * signal[(2 * k + len(taps) // 2 - j) % len(signal)]
    return result


def wavedec2(image, low, high):
    levels, image = [], image.astype(float)
    for _ in range(3):
        halves = [np.array([dwt(col, taps) for col in image.T]).T for taps in (low, high)]
        image, *details = (
            np.array([dwt(row, taps) for row in half]) for taps in (low, high) for half in halves
        )
        levels.insert(0, details)
    return [image, *levels]


def knn(train, labels, queries):
    squares = np.zeros((len(queries), len(train)))
    for q in range(len(queries)):
        for n in range(len(train)):
            total = 0.0
            for i in range(train.shape[1]):
                total += (train[n, i] - queries[q, i]) ** 2
            squares[q, n] = total
    return labels[squares.argmin(axis=1)]
