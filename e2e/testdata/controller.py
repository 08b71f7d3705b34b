"""A researcher's own TraCI controller: it steers one vehicle, and prints all that it sees."""

import sys

import traci
import traci.constants as tc

traci.init(int(sys.argv[1]))
print("connected")
traci.setOrder(int(sys.argv[2]))
traci.simulation.subscribe([tc.VAR_DEPARTED_VEHICLES_IDS])
for step in range(400):
    if step == 40:
        traci.vehicle.add("controlled", "west", "car")
    if step == 100:
        traci.vehicle.setSpeed("controlled", 5)
        traci.vehicle.setVehicleClass("controlled", "emergency")
        traci.vehicle.subscribe("controlled", [tc.VAR_POSITION])
    traci.simulationStep()
    print(
        traci.simulation.getTime(),
        traci.simulation.getAllSubscriptionResults(),
        traci.simulation.getAllContextSubscriptionResults(),
        traci.vehicle.getAllSubscriptionResults(),
        traci.inductionloop.getAllSubscriptionResults(),
    )
traci.close()
