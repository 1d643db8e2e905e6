from .geo.dbscan import GeoDBSCAN as GeoDBSCAN
from .mixed.centres import Centres as Centres
from .mixed.encoding import encode as encode
from .mixed.gower import gower_matrix as gower_matrix
from .mixed.kmedoids import KMedoids as KMedoids
from .mixed.kprototypes import KPrototypes as KPrototypes
from .mixed.silhouette import gower_silhouette as gower_silhouette
from .mixed.silhouette import gower_silhouette_samples as gower_silhouette_samples
