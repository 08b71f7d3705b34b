# Each GPS fix as a Vehicle of FIWARE's Smart Data Models, in the key-values form.
#   tracekit replay DATASET --only probes --shape examples/shapes/fiware-vehicle.yaml
probes:
  key: urn:ngsi-ld:Vehicle:${probe_id|urn}
  value:
    id: urn:ngsi-ld:Vehicle:${probe_id|urn}
    type: Vehicle
    vehicleType: ${vehicle_type|fiware_type}
    category: [private]
    location: {type: Point, coordinates: [$lon, $lat]}
    speed: $speed_kmh
    observationDateTime: $time
