from .geo.dbscan import GeoDBSCAN as GeoDBSCAN
