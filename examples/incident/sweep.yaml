# How does the share of probes, or their period, change what can be seen? docs/recipes.md describes the keys.
scenario: motorway.sumocfg
sensors: sensors.yaml
end: 20m
about: {title: A blocked motorway}
vary:
  probes.share: [1%, 2%, 5%, 10%, 20%]
  periods.probes: [1s, 10s, 30s]
  seed: [1, 2, 3]
