# Another period, other sensors, and every figure of the noise.
period: 5s
loops:
  - {id: fast lanes, detectors: [eastbound_1, westbound_1]}
cameras:
  - {id: "007", at: {lat: 53.2025, lon: -7.62}, bearing: 275, fov: 60, range: 600}
tolls:
  - {id: north, at: {lat: 53.2023, lon: -7.6157}, fov: 360, range: 150}
probes: {share: 0.8, sources: 7, types: [car]}
noise:
  loops: {miss: 20%, spurious: 10%}
  cameras: {miss: 1%, speed: 10%, distance: 0.2}
  tolls: {miss: 30%, speed: 0%, distance: 1%}
  probes: {position_m: 35, speed_kmh: 4}
