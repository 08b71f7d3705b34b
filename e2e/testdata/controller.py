"""A researcher's own TraCI controller: it steers one vehicle, and prints all that it sees."""

import sys

import traci
import traci.constants as tc

sumo = traci.connect(int(sys.argv[1]), waitBetweenRetries=0.1, numRetries=300)
print("connected", flush=True)
sumo.setOrder(int(sys.argv[2]))
sumo.simulation.subscribe([tc.VAR_DEPARTED_VEHICLES_IDS])
for step in range(400):
    if step == 40:
        sumo.vehicle.add("controlled", "west", "car")
    if step == 100:
        sumo.vehicle.setSpeed("controlled", 5)
        sumo.vehicle.setVehicleClass("controlled", "emergency")
        sumo.vehicle.subscribe("controlled", [tc.VAR_POSITION])
    sumo.simulationStep()
    print(
        sumo.simulation.getTime(),
        sumo.simulation.getAllSubscriptionResults(),
        sumo.simulation.getAllContextSubscriptionResults(),
        sumo.vehicle.getAllSubscriptionResults(),
        sumo.inductionloop.getAllSubscriptionResults(),
    )
sumo.close()
