import numpy as np
import pytest
from scipy.spatial.distance import pdist
from sklearn.metrics import silhouette_score

from segmentr import InputError
from segmentr.core import project


@pytest.mark.parametrize("dimensions", [2, 3])
def test_pca_keeps_the_distances_of_flat_data(blobs, dimensions):
    view = project(blobs[0], dimensions)
    assert view.coordinates.shape == (300, dimensions)
    assert np.allclose(pdist(view.coordinates), pdist(blobs[0]))
    assert sum(view.explained) == pytest.approx(1)


@pytest.mark.parametrize("dimensions", [2, 3])
def test_tsne_keeps_the_groups_of_a_sample_apart(mixed_blobs, dimensions):
    frame, groups = mixed_blobs
    view = project(frame, dimensions, "t-SNE", max_rows=100)
    assert view.coordinates.shape == (100, dimensions)
    assert silhouette_score(view.coordinates, groups[view.rows]) > 0.5


@pytest.mark.parametrize(
    ("options", "message"), [({"dimensions": 4}, "2 or 3"), ({"method": "umap"}, "no view")]
)
def test_refusals(blobs, options, message):
    with pytest.raises(InputError, match=message):
        project(blobs[0], **options)
