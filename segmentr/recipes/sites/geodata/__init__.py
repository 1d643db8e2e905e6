"""Place names and country outlines for offline maps, made by scripts/build_geodata.py.

places.parquet is trimmed from GeoNames (https://www.geonames.org), under CC BY 4.0.
countries.parquet is from Natural Earth's 1:50m countries, which are in the public domain.
"""
