# An hour of a 20 km motorway, with a peak at one on-ramp and three incidents.
scenario: motorway.sumocfg
begin: "07:00"
end: "08:00"
about: {title: A motorway with ramps and incidents, license: Apache-2.0}
sumo_version: 1.28
digest: tk2:81f709234bca3b462d0354d9ea81c4269b5b6154971098de74f2b1854902c6a9

sensors:
  periods: {loops: 30s, probes: 5s}
  measures: {loops: [occupancy, speed, class], probes: [heading]}
  loops:
    - {id: km00.25, edge: main_00.0, pos: 250}
    - {id: km00.75, edge: main_00.0, pos: 750}
    - {id: km01.25, edge: main_00.0, pos: 1250}
    - {id: km01.75, edge: main_00.0, pos: 1750}
    - {id: km02.25, edge: main_00.0, pos: 2250}
    - {id: km02.75, edge: main_00.0, pos: 2750}
    - {id: km03.25, edge: main_03.0, pos: 250}
    - {id: km03.75, edge: main_03.7, pos: 50}
    - {id: km04.25, edge: main_03.7, pos: 550}
    - {id: km04.75, edge: main_03.7, pos: 1050}
    - {id: km05.25, edge: main_03.7, pos: 1550}
    - {id: km05.75, edge: main_03.7, pos: 2050}
    - {id: km06.25, edge: main_03.7, pos: 2550}
    - {id: km06.75, edge: main_03.7, pos: 3050}
    - {id: km07.25, edge: main_03.7, pos: 3550}
    - {id: km07.75, edge: main_03.7, pos: 4050}
    - {id: km08.25, edge: main_08.0, pos: 250}
    - {id: km08.75, edge: main_08.7, pos: 50}
    - {id: km09.25, edge: main_08.7, pos: 550}
    - {id: km09.75, edge: main_08.7, pos: 1050}
    - {id: km10.25, edge: main_08.7, pos: 1550}
    - {id: km10.75, edge: main_08.7, pos: 2050}
    - {id: km11.25, edge: main_08.7, pos: 2550}
    - {id: km11.75, edge: main_08.7, pos: 3050}
    - {id: km12.25, edge: main_08.7, pos: 3550}
    - {id: km12.75, edge: main_08.7, pos: 4050}
    - {id: km13.25, edge: main_13.0, pos: 250}
    - {id: km13.75, edge: main_13.7, pos: 50}
    - {id: km14.25, edge: main_13.7, pos: 550}
    - {id: km14.75, edge: main_13.7, pos: 1050}
    - {id: km15.25, edge: main_13.7, pos: 1550}
    - {id: km15.75, edge: main_13.7, pos: 2050}
    - {id: km16.25, edge: main_13.7, pos: 2550}
    - {id: km16.75, edge: main_13.7, pos: 3050}
    - {id: km17.25, edge: main_17.0, pos: 250}
    - {id: km17.75, edge: main_17.7, pos: 50}
    - {id: km18.25, edge: main_17.7, pos: 550}
    - {id: km18.75, edge: main_17.7, pos: 1050}
    - {id: km19.25, edge: main_17.7, pos: 1550}
    - {id: km19.75, edge: main_17.7, pos: 2050}
    - {id: off1, edge: off1, pos: 150}
    - {id: on1, edge: on1, pos: 150}
    - {id: off2, edge: off2, pos: 150}
    - {id: on2, edge: on2, pos: 150}
    - {id: off3, edge: off3, pos: 150}
    - {id: on3, edge: on3, pos: 150}
    - {id: off4, edge: off4, pos: 150}
    - {id: on4, edge: on4, pos: 150}
  plates:
    - {id: plates01, edge: main_00.0, pos: 1000}
    - {id: plates05, edge: main_03.7, pos: 1300}
    - {id: plates10, edge: main_08.7, pos: 1300}
    - {id: plates15, edge: main_13.7, pos: 1300}
    - {id: plates19, edge: main_17.7, pos: 1300}
  cameras:
    - {id: merge1, at: {lat: 53.104938, lon: -8.050062}, bearing: 74, range: 300}
    - {id: merge2, at: {lat: 53.111468, lon: -7.976825}, bearing: 96, range: 300}
    - {id: merge3, at: {lat: 53.1013, lon: -7.90422}, bearing: 100, range: 300}
    - {id: merge4, at: {lat: 53.102464, lon: -7.844909}, bearing: 77, range: 300}
  tolls:
    - {id: gantry, at: {lat: 53.101838, lon: -8.070331}, bearing: 258, range: 100}
  radars:
    - {id: radar06, at: {lat: 53.110488, lon: -8.013935}, bearing: 260}
    - {id: radar13, at: {lat: 53.102607, lon: -7.914453}, bearing: 283}
  probes: {share: 20%, sources: 4}
  noise:
    probes: {drift: 60s}
  faults:
    - {sensor: km02.25, kind: dead, begin: "07:20", duration: 10m}
    - {sensor: km09.75, kind: stuck, begin: "07:36", duration: 8m}
    - {sensor: km15.75, kind: bias, size: -25%, begin: "07:30"}
    - {sensor: plates10, kind: noisy, size: 30%, begin: "07:10", duration: 10m}
    - {bbox: [-7.8775, 53.09, -7.8715, 53.13], kind: dead} # a tunnel
    - {table: loops, kind: dead, rate: 2/day, duration: 5m}
