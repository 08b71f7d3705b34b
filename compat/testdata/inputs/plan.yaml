title: Two codecs
repeats: 2
settings: {rate: 5000/s, messages: 500, only: "loops,probes"}
matrix:
  compression: [none, zstd]
