<?xml version="1.0" encoding="UTF-8"?>
<!-- Light traffic for the demo's motorway, which keeps the frozen dataset small. -->
<routes>
    <vType id="car" vClass="passenger" speedDev="0.1"/>
    <vType id="lorry" vClass="truck" length="16.5" maxSpeed="25"/>

    <route id="east" edges="east_approach east_junction east_merge east_taper east_works east_onward"/>
    <route id="to_town" edges="east_approach off_ramp"/>
    <route id="west" edges="west_approach west_onward"/>

    <flow id="east" type="car" route="east" end="600" probability="0.1" departLane="random" departSpeed="max"/>
    <flow id="østgående" type="lorry" route="east" end="600" probability="0.03" departSpeed="max"/>
    <flow id="town" type="car" route="to_town" end="600" probability="0.04" departSpeed="max"/>
    <flow id="west" type="car" route="west" end="600" probability="0.08" departLane="random" departSpeed="max"/>
</routes>
