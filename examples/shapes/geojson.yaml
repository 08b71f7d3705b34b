# Each GPS fix as a GeoJSON Feature (RFC 7946), which puts the longitude first.
#   tracekit replay DATASET --only probes --shape examples/shapes/geojson.yaml
probes:
  value:
    type: Feature
    id: $probe_id
    geometry: {type: Point, coordinates: [$lon, $lat]}
    properties:
      time: $time
      speed_kmh: $speed_kmh
      vehicle_type: $vehicle_type
