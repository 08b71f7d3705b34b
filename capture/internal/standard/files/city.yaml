# An hour of a city of twelve signals, with four bus lines and two blocked lanes.
scenario: city.sumocfg
begin: "08:00"
end: "09:00"
about: {title: A signalled city with buses, license: Apache-2.0}
sumo_version: 1.28
digest: tk2:516c151b8083f987b9215d5014cc3e51dc612b0f61a239aa6e0e4da50bd3d74c

sensors:
  periods: {loops: 60s, probes: 2s}
  measures: {loops: [occupancy, speed, class], probes: [heading]}
  loops: # 40 m before the stop lines
    - {id: W2-A2, edge: W2-A2, pos: -40}
    - {id: A2-B2, edge: A2-B2, pos: -40}
    - {id: B2-C2, edge: B2-C2, pos: -40}
    - {id: C2-D2, edge: C2-D2, pos: -40}
    - {id: E2-D2, edge: E2-D2, pos: -40}
    - {id: D2-C2, edge: D2-C2, pos: -40}
    - {id: C2-B2, edge: C2-B2, pos: -40}
    - {id: B2-A2, edge: B2-A2, pos: -40}
    - {id: BS-B1, edge: BS-B1, pos: -40}
    - {id: B1-B2, edge: B1-B2, pos: -40}
    - {id: B2-B3, edge: B2-B3, pos: -40}
    - {id: BN-B3, edge: BN-B3, pos: -40}
    - {id: B3-B2, edge: B3-B2, pos: -40}
    - {id: B2-B1, edge: B2-B1, pos: -40}
    - {id: C1-C2, edge: C1-C2, pos: -40}
    - {id: C3-C2, edge: C3-C2, pos: -40}
    - {id: A1-A2, edge: A1-A2, pos: -40}
    - {id: A3-A2, edge: A3-A2, pos: -40}
    - {id: D1-D2, edge: D1-D2, pos: -40}
    - {id: D3-D2, edge: D3-D2, pos: -40}
  plates:
    - {id: west in, edge: W2-A2, pos: 60}
    - {id: east out, edge: D2-E2, pos: 100}
    - {id: east in, edge: E2-D2, pos: 60}
    - {id: west out, edge: A2-W2, pos: 100}
  cameras:
    - {id: B2, at: {lat: 53.302354, lon: -7.99532}, bearing: 270, fov: 360, range: 80}
    - {id: C2, at: {lat: 53.302354, lon: -7.99082}, bearing: 270, fov: 360, range: 80}
  tolls:
    - {id: south gate, at: {lat: 53.298922, lon: -7.99535}, bearing: 180, range: 60}
  radars:
    - {id: A2, at: {lat: 53.302157, lon: -8.00018}, bearing: 270}
  signals: all
  probes: {share: 25%, sources: 4}
  noise:
    probes: {position_m: 15, drift: 30s}
  faults:
    - {sensor: A2-B2, kind: stuck, begin: "08:20", duration: 10m}
    - {sensor: D1, table: signals, kind: dead, begin: "08:30", duration: 5m}
    - {sensor: C2, table: cameras, kind: bias, size: 15%, begin: "08:45"}
    - {bbox: [-7.9947, 53.3040, -7.9917, 53.3049], kind: noisy, size: 40} # a street of tall buildings
    - {table: loops, kind: dead, rate: 3/day, duration: 5m}
