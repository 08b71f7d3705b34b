# The sensors of the frozen dataset. One id holds what the formats have to escape.
loops:
  - {id: westbound, detectors: [westbound_0, westbound_1]}
  - {id: eastbound, detectors: [eastbound_0, eastbound_1]}
cameras:
  - {id: junction, at: {lat: 53.20265, lon: -7.6265}, bearing: 90}
  - {id: "works \"A\\1\"\t東京", at: {lat: 53.20222, lon: -7.6125}, bearing: 270, range: 100, edges: [east_taper]}
  - {id: off ramp, at: {lat: 53.20262, lon: -7.6328}, bearing: 40, fov: 120, edges: [off_ramp]}
tolls:
  - {id: gantry, at: {lat: 53.2012, lon: -7.6425}, bearing: 90, fov: 360, range: 80}
probes: {share: 50%, sources: 4}
