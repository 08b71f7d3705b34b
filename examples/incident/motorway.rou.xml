<?xml version="1.0" encoding="UTF-8"?>
<!-- Twice in half an hour, a vehicle breaks down and blocks a lane for five minutes. -->
<routes>
    <vType id="car" vClass="passenger" speedDev="0.1" tau="1.2"/>
    <vType id="truck" vClass="truck" length="16.5" maxSpeed="25" tau="1.6"/>

    <route id="through" edges="approach merging main"/>
    <route id="joining" edges="ramp slip merging main"/>

    <flow id="car" type="car" route="through" end="1800" probability="0.6" departLane="free" departSpeed="max"/>
    <flow id="truck" type="truck" route="through" end="1800" probability="0.05" departSpeed="max"/>
    <flow id="joiner" type="car" route="joining" end="1800" probability="0.08" departSpeed="max"/>

    <vehicle id="breakdown.1" type="car" route="through" depart="300" departSpeed="max">
        <stop lane="main_0" endPos="1200" duration="300"/>
    </vehicle>
    <vehicle id="breakdown.2" type="truck" route="through" depart="1200" departSpeed="max">
        <stop lane="main_1" endPos="2250" duration="300"/>
    </vehicle>
</routes>
