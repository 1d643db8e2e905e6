"""Segment a picture by colour, with K-Means on its distinct colours weighted by their pixels.

    python examples/image_colours.py [PICTURE]

It needs Pillow. Without a picture it uses one that comes with scikit-learn. It writes segmented.png.
"""

import sys

import numpy as np
from PIL import Image
from sklearn.datasets import load_sample_image

from segmentr.core import cluster


def segment(pixels, n_colours=6):
    """Each pixel's region, and the picture painted in the regions' mean colours."""
    flat = pixels.reshape(-1, 3)
    # One number for each colour sorts far faster than rows of three.
    _, first, which, counts = np.unique(flat @ [65536, 256, 1], True, True, True)
    colours = flat[first]
    found = cluster(colours, "kmeans", n_colours, sample_weight=counts, n_init=2)
    painted = found.estimator.cluster_centers_[found.estimator.labels_][which]
    return found.labels[which].reshape(pixels.shape[:2]), painted.round().astype(np.uint8).reshape(
        pixels.shape
    )


if __name__ == "__main__":
    picture = (
        np.asarray(Image.open(sys.argv[1]).convert("RGB"))
        if sys.argv[1:]
        else load_sample_image("flower.jpg")
    )
    regions, painted = segment(picture)
    Image.fromarray(painted).save("segmented.png")
    print("Share of the picture in each region:", (np.bincount(regions.ravel()) / regions.size).round(2))
