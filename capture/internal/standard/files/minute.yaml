# One minute of the city, with each kind of sensor, a blocked lane and a fault. It is for quick tests.
scenario: city.sumocfg
begin: "08:00"
end: "08:01"
about: {title: A signalled city in brief, license: Apache-2.0}
sumo_version: 1.28
digest: tk2:a25b9d979a8ab712aaddbea2af8aec57e5bddc95e6aa0e5770466e55ff771353

sensors:
  periods: {loops: 10s}
  measures: {loops: [occupancy, speed, class], probes: [heading]}
  loops:
    - {id: W2-A2, edge: W2-A2, pos: -40}
    - {id: A2-B2, edge: A2-B2, pos: -40}
    - {id: B2-C2, edge: B2-C2, pos: -40}
    - {id: C2-D2, edge: C2-D2, pos: -40}
  plates:
    - {id: west in, edge: W2-A2, pos: 60}
    - {id: east out, edge: D2-E2, pos: 100}
  cameras:
    - {id: B2, at: {lat: 53.302354, lon: -7.99532}, bearing: 270, fov: 360, range: 80}
  tolls:
    - {id: south gate, at: {lat: 53.298922, lon: -7.99535}, bearing: 180, range: 60}
  radars:
    - {id: A2, at: {lat: 53.302157, lon: -8.00018}, bearing: 270}
  signals: all
  probes: {share: 25%, sources: 2}
  noise:
    probes: {drift: 30s}
  faults:
    - {sensor: B2, table: cameras, kind: dead, begin: "08:00:20", duration: 10s}
