<?xml version="1.0" encoding="UTF-8"?>
<!-- The road fills from 06:45. A peak loads the third on-ramp, and the trips named incident stop in a lane. -->
<routes>
    <vTypeDistribution id="mix">
        <vType id="car" probability="0.80" speedDev="0.1" tau="1.2"/>
        <vType id="van" probability="0.11" vClass="delivery" maxSpeed="33" speedDev="0.08" tau="1.3"/>
        <vType id="truck" probability="0.08" vClass="trailer" maxSpeed="25" tau="1.6"/>
        <vType id="coach" probability="0.01" vClass="coach" maxSpeed="27.8" tau="1.5"/>
    </vTypeDistribution>

    <flow id="through" type="mix" from="main_00.0" to="main_17.7" begin="6:45:00" end="8:00:00" period="exp(0.556)" departLane="free" departSpeed="avg"/>
    <flow id="to1" type="mix" from="main_00.0" to="off1" begin="6:45:00" end="8:00:00" period="exp(0.083)" departLane="free" departSpeed="avg"/>
    <flow id="to2" type="mix" from="main_00.0" to="off2" begin="6:45:00" end="8:00:00" period="exp(0.069)" departLane="free" departSpeed="avg"/>
    <flow id="to3" type="mix" from="main_00.0" to="off3" begin="6:45:00" end="8:00:00" period="exp(0.069)" departLane="free" departSpeed="avg"/>
    <flow id="to4" type="mix" from="main_00.0" to="off4" begin="6:45:00" end="8:00:00" period="exp(0.083)" departLane="free" departSpeed="avg"/>
    <flow id="from1" type="mix" from="on1" to="main_17.7" begin="6:45:00" end="8:00:00" period="exp(0.069)" departLane="first" departSpeed="max"/>
    <flow id="from1to3" type="mix" from="on1" to="off3" begin="6:45:00" end="8:00:00" period="exp(0.028)" departLane="first" departSpeed="max"/>
    <flow id="from2" type="mix" from="on2" to="main_17.7" begin="6:45:00" end="8:00:00" period="exp(0.056)" departLane="first" departSpeed="max"/>
    <flow id="from2to4" type="mix" from="on2" to="off4" begin="6:45:00" end="8:00:00" period="exp(0.042)" departLane="first" departSpeed="max"/>
    <flow id="from3" type="mix" from="on3" to="main_17.7" begin="6:45:00" end="8:00:00" period="exp(0.125)" departLane="first" departSpeed="max"/>
    <flow id="from4" type="mix" from="on4" to="main_17.7" begin="6:45:00" end="8:00:00" period="exp(0.083)" departLane="first" departSpeed="max"/>
    <trip id="incident.1" type="car" from="main_00.0" to="main_17.7" depart="7:06:00" departSpeed="max">
        <stop lane="main_03.7_0" endPos="2300" duration="480"/>
    </trip>
    <flow id="peak.through" type="mix" from="main_00.0" to="main_17.7" begin="7:08:00" end="7:28:00" period="exp(0.250)" departLane="free" departSpeed="avg"/>
    <flow id="peak" type="mix" from="on3" to="main_17.7" begin="7:15:00" end="7:35:00" period="exp(0.250)" departLane="first" departSpeed="max"/>
    <trip id="incident.2" type="truck" from="on4" to="main_17.7" depart="7:28:00" departSpeed="max">
        <stop lane="main_17.7_0" endPos="1300" duration="240"/>
    </trip>
    <trip id="incident.3a" type="car" from="on2" to="main_17.7" depart="7:38:00" departSpeed="max">
        <stop lane="main_08.7_1" endPos="2300" duration="600"/>
    </trip>
    <trip id="incident.3b" type="van" from="on2" to="main_17.7" depart="7:38:04" departSpeed="max">
        <stop lane="main_08.7_0" endPos="2285" duration="600"/>
    </trip>
</routes>
