# Probes alone, in every vehicle.
probes: {share: 1, sources: 1}
