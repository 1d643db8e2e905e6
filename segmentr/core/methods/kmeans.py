"""K-Means is scikit-learn's own, with its k-means++ seeding, row weights and mini-batch form."""

from sklearn.cluster import KMeans, MiniBatchKMeans

__all__ = ["KMeans", "MiniBatchKMeans"]
