<?xml version="1.0" encoding="UTF-8"?>
<!-- The streets fill from 07:50. Buses run on streets B and 2, and the trips named incident stop in a lane. -->
<routes>
    <vTypeDistribution id="mix">
        <vType id="car" probability="0.86" speedDev="0.1"/>
        <vType id="van" probability="0.11" vClass="delivery"/>
        <vType id="truck" probability="0.03" vClass="truck"/>
    </vTypeDistribution>
    <vType id="bus" vClass="bus"/>

    <route id="east" edges="W2-A2 A2-B2 B2-C2 C2-D2 D2-E2">
        <stop busStop="A2-B2" duration="20"/>
        <stop busStop="B2-C2" duration="20"/>
        <stop busStop="C2-D2" duration="20"/>
    </route>
    <route id="west" edges="E2-D2 D2-C2 C2-B2 B2-A2 A2-W2">
        <stop busStop="D2-C2" duration="20"/>
        <stop busStop="C2-B2" duration="20"/>
        <stop busStop="B2-A2" duration="20"/>
    </route>
    <route id="north" edges="BS-B1 B1-B2 B2-B3 B3-BN">
        <stop busStop="B1-B2" duration="20"/>
        <stop busStop="B2-B3" duration="20"/>
    </route>
    <route id="south" edges="BN-B3 B3-B2 B2-B1 B1-BS">
        <stop busStop="B3-B2" duration="20"/>
        <stop busStop="B2-B1" duration="20"/>
    </route>

    <flow id="W1-E1" type="mix" from="W1-A1" to="D1-E1" begin="7:50:00" end="9:00:00" period="exp(0.047)" departLane="best" departSpeed="max"/>
    <flow id="E1-W1" type="mix" from="E1-D1" to="A1-W1" begin="7:50:00" end="9:00:00" period="exp(0.042)" departLane="best" departSpeed="max"/>
    <flow id="W2-E2" type="mix" from="W2-A2" to="D2-E2" begin="7:50:00" end="9:00:00" period="exp(0.119)" departLane="best" departSpeed="max"/>
    <flow id="E2-W2" type="mix" from="E2-D2" to="A2-W2" begin="7:50:00" end="9:00:00" period="exp(0.100)" departLane="best" departSpeed="max"/>
    <flow id="W3-E3" type="mix" from="W3-A3" to="D3-E3" begin="7:50:00" end="9:00:00" period="exp(0.047)" departLane="best" departSpeed="max"/>
    <flow id="E3-W3" type="mix" from="E3-D3" to="A3-W3" begin="7:50:00" end="9:00:00" period="exp(0.042)" departLane="best" departSpeed="max"/>
    <flow id="AS-AN" type="mix" from="AS-A1" to="A3-AN" begin="7:50:00" end="9:00:00" period="exp(0.047)" departLane="best" departSpeed="max"/>
    <flow id="AN-AS" type="mix" from="AN-A3" to="A1-AS" begin="7:50:00" end="9:00:00" period="exp(0.042)" departLane="best" departSpeed="max"/>
    <flow id="BS-BN" type="mix" from="BS-B1" to="B3-BN" begin="7:50:00" end="9:00:00" period="exp(0.119)" departLane="best" departSpeed="max"/>
    <flow id="BN-BS" type="mix" from="BN-B3" to="B1-BS" begin="7:50:00" end="9:00:00" period="exp(0.100)" departLane="best" departSpeed="max"/>
    <flow id="CS-CN" type="mix" from="CS-C1" to="C3-CN" begin="7:50:00" end="9:00:00" period="exp(0.047)" departLane="best" departSpeed="max"/>
    <flow id="CN-CS" type="mix" from="CN-C3" to="C1-CS" begin="7:50:00" end="9:00:00" period="exp(0.042)" departLane="best" departSpeed="max"/>
    <flow id="DS-DN" type="mix" from="DS-D1" to="D3-DN" begin="7:50:00" end="9:00:00" period="exp(0.047)" departLane="best" departSpeed="max"/>
    <flow id="DN-DS" type="mix" from="DN-D3" to="D1-DS" begin="7:50:00" end="9:00:00" period="exp(0.042)" departLane="best" departSpeed="max"/>
    <flow id="W2-CS" type="mix" from="W2-A2" to="C1-CS" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="W2-DN" type="mix" from="W2-A2" to="D3-DN" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="E2-BN" type="mix" from="E2-D2" to="B3-BN" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="E2-AS" type="mix" from="E2-D2" to="A1-AS" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="BS-E3" type="mix" from="BS-B1" to="D3-E3" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="BN-W1" type="mix" from="BN-B3" to="A1-W1" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="AS-E2" type="mix" from="AS-A1" to="D2-E2" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="DN-W2" type="mix" from="DN-D3" to="A2-W2" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="W3-BS" type="mix" from="W3-A3" to="B1-BS" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="E1-CN" type="mix" from="E1-D1" to="C3-CN" begin="7:50:00" end="9:00:00" period="exp(0.015)" departLane="best" departSpeed="max"/>
    <flow id="bus.east" type="bus" route="east" line="east" begin="7:50:00" end="9:00:00" period="300"/>
    <flow id="bus.west" type="bus" route="west" line="west" begin="7:51:00" end="9:00:00" period="300"/>
    <flow id="bus.north" type="bus" route="north" line="north" begin="7:52:00" end="9:00:00" period="480"/>
    <flow id="bus.south" type="bus" route="south" line="south" begin="7:53:00" end="9:00:00" period="480"/>
    <trip id="incident.1" type="van" from="W2-A2" to="D2-E2" depart="7:58:00">
        <stop lane="B2-C2_0" endPos="180" duration="180"/>
    </trip>
    <flow id="peak" type="mix" from="W2-A2" to="D2-E2" begin="8:15:00" end="8:35:00" period="exp(0.089)" departLane="best" departSpeed="max"/>
    <trip id="incident.2" type="van" from="CS-C1" to="C3-CN" depart="8:40:00">
        <stop lane="C1-C2_0" endPos="180" duration="240"/>
    </trip>
</routes>
