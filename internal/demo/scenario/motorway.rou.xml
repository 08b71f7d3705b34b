<?xml version="1.0" encoding="UTF-8"?>
<!-- More goes east than the one lane at the road works can take, so a queue grows back towards the junction. -->
<routes>
    <vType id="car" vClass="passenger" speedDev="0.1" tau="1.2"/>
    <vType id="truck" vClass="truck" length="16.5" maxSpeed="25" tau="1.6"/>

    <route id="east" edges="east_approach east_junction east_merge east_taper east_works east_onward"/>
    <route id="to_town" edges="east_approach off_ramp"/>
    <route id="from_town" edges="on_ramp east_merge east_taper east_works east_onward"/>
    <route id="west" edges="west_approach west_onward"/>

    <flow id="east_car" type="car" route="east" end="600" probability="0.42" departLane="random" departSpeed="max"/>
    <flow id="east_truck" type="truck" route="east" end="600" probability="0.06" departSpeed="max"/>
    <flow id="to_town_car" type="car" route="to_town" end="600" probability="0.08" departSpeed="max"/>
    <flow id="from_town_car" type="car" route="from_town" end="600" probability="0.12" departSpeed="max"/>
    <flow id="west_car" type="car" route="west" end="600" probability="0.3" departLane="random" departSpeed="max"/>
    <flow id="west_truck" type="truck" route="west" end="600" probability="0.04" departSpeed="max"/>
</routes>
