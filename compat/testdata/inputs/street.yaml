# Sensors for street.xml.
cameras:
  - {id: corner, at: {lat: 60.1702, lon: 24.9402}, bearing: 45, fov: 300}
tolls:
  - {id: gate, at: {lat: 60.1705, lon: 24.94}, fov: 360, range: 60}
probes: {share: 1, sources: 2}
