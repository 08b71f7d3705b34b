<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented motorway. motorway.net.xml is made from this file and motorway.edg.xml:
     netconvert -n motorway.nod.xml -e motorway.edg.xml -o motorway.net.xml, with the option proj.utm -->
<nodes>
    <node id="start" x="-7.900" y="53.000"/>
    <node id="merge" x="-7.892" y="53.000"/>
    <node id="merged" x="-7.889" y="53.000"/>
    <node id="end" x="-7.844" y="53.003"/>
    <node id="town" x="-7.897" y="52.999"/>
    <node id="meter" x="-7.894" y="52.9997" type="traffic_light"/>
</nodes>
