"""The estimator for density clusters of latitudes and longitudes."""

from __future__ import annotations

from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClusterMixin
from sklearn.utils.validation import validate_data

from segmentr.core.arrays import Floats
from segmentr.core.geo.density import dbscan
from segmentr.core.mixed.encoding import checked_weights
from segmentr.core.options import check_number
from segmentr.errors import InputError


class GeoDBSCAN(ClusterMixin, BaseEstimator):
    """Exact DBSCAN by great-circle distance, anywhere on Earth, in linear memory.

    Core points and their clusters are those of scikit-learn's ``DBSCAN(metric="haversine")``. A border
    point joins its nearest core point and clusters are numbered from the south, so row order has no effect.

    Parameters
    ----------
    eps_km : float, default=0.5
        Points at most this far apart are neighbours. Try 0.05-0.2 for streets, 0.5-2 for districts and
        10-50 for towns. Too large a value chains everything into one cluster.
    min_samples : float, default=5
        The weight of neighbours, its own included, that makes a point a core point. With 1 nothing is
        noise; try 5-10 for thousands of points and 30-200 for millions.
    n_jobs : int, optional
        Threads to use; all cores by default. The result does not depend on it.

    Attributes
    ----------
    labels_ : ndarray of shape (n_samples,)
        Each point's cluster, or -1 for noise.
    core_sample_indices_ : ndarray
        The positions of the core points.
    border_sample_indices_ : ndarray
        The positions of the points that are in a cluster without being core points.

    References
    ----------
    Ester, Kriegel, Sander and Xu (1996), "A density-based algorithm for discovering clusters".

    Examples
    --------
    >>> GeoDBSCAN(eps_km=1, min_samples=2).fit_predict([[0, 179.999], [0, -179.999], [0, 0]])
    array([ 0,  0, -1])
    """

    def __init__(self, eps_km: float = 0.5, min_samples: float = 5, *, n_jobs: int | None = None) -> None:
        self.eps_km = eps_km
        self.min_samples = min_samples
        self.n_jobs = n_jobs

    def fit(self, X: ArrayLike, y: None = None, sample_weight: ArrayLike | None = None) -> Self:
        """Find the clusters.

        Parameters
        ----------
        X : array-like of shape (n_samples, 2)
            Latitude, then longitude, in degrees.
        y : None
            Ignored.
        sample_weight : array-like of shape (n_samples,), optional
            How many points each row counts as; not negative.

        Returns
        -------
        self
        """
        check_number("eps_km", self.eps_km, least=0, above=True)
        check_number("min_samples", self.min_samples, least=0, above=True)
        try:
            lat_lon = validate_data(self, X, dtype=np.float64, order="C")
        except ValueError as error:
            raise InputError(f"X must hold a latitude and a longitude in every row. {error}") from error
        check_degrees(lat_lon)
        weight = (
            None
            if sample_weight is None
            else checked_weights(sample_weight, len(lat_lon), "sample_weight", "row")
        )
        self.labels_, core = dbscan(lat_lon, weight, float(self.eps_km), self.min_samples, self.n_jobs)
        self.core_sample_indices_ = np.flatnonzero(core)
        self.border_sample_indices_ = np.flatnonzero((self.labels_ >= 0) & ~core)
        return self


def check_degrees(lat_lon: Floats) -> None:
    if lat_lon.shape[1] != 2:
        raise InputError(
            f"X must have two columns, latitude and longitude, but has {lat_lon.shape[1]} feature(s)."
        )
    # Longitudes may run from 0 to 360.
    limits = (
        ("Latitude", 90, "Are latitude and longitude swapped?"),
        ("Longitude", 360, "Convert projected coordinates to degrees first."),
    )
    for degrees, (name, limit, way_out) in zip(lat_lon.T, limits, strict=True):
        if max(degrees.max(), -degrees.min()) > limit:
            wrong = np.flatnonzero(np.abs(degrees) > limit)
            raise InputError(
                f"{name} must lie in [-{limit}, {limit}], but does not in {len(wrong):,} of the rows "
                f"(first: {degrees[wrong[0]]:g}, row {wrong[0]}). {way_out}"
            )
