<?xml version="1.0" encoding="UTF-8"?>
<edges>
    <edge id="approach" from="start" to="merge" numLanes="2" speed="33.33"/>
    <edge id="merging" from="merge" to="merged" numLanes="3" speed="33.33"/>
    <edge id="main" from="merged" to="end" numLanes="2" speed="33.33" shape="-7.889,53.000 -7.874,53.0004 -7.859,53.0014 -7.844,53.003"/>
    <edge id="ramp" from="town" to="meter" numLanes="1" speed="13.89"/>
    <edge id="slip" from="meter" to="merge" numLanes="1" speed="22.22"/>
</edges>
