<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented city: the streets A to D run north, and 1 to 3 run east. Streets B and 2 have two lanes each way. -->
<nodes>
    <node id="A1" x="-8.0" y="53.3" type="traffic_light"/>
    <node id="A2" x="-8.0" y="53.302246" type="traffic_light"/>
    <node id="A3" x="-8.0" y="53.304493" type="traffic_light"/>
    <node id="B1" x="-7.9955" y="53.3" type="traffic_light"/>
    <node id="B2" x="-7.9955" y="53.302246" type="traffic_light"/>
    <node id="B3" x="-7.9955" y="53.304493" type="traffic_light"/>
    <node id="C1" x="-7.991" y="53.3" type="traffic_light"/>
    <node id="C2" x="-7.991" y="53.302246" type="traffic_light"/>
    <node id="C3" x="-7.991" y="53.304493" type="traffic_light"/>
    <node id="D1" x="-7.9865" y="53.3" type="traffic_light"/>
    <node id="D2" x="-7.9865" y="53.302246" type="traffic_light"/>
    <node id="D3" x="-7.9865" y="53.304493" type="traffic_light"/>
    <node id="W1" x="-8.00375" y="53.3"/>
    <node id="E1" x="-7.98275" y="53.3"/>
    <node id="W2" x="-8.00375" y="53.302246"/>
    <node id="E2" x="-7.98275" y="53.302246"/>
    <node id="W3" x="-8.00375" y="53.304493"/>
    <node id="E3" x="-7.98275" y="53.304493"/>
    <node id="AS" x="-8.0" y="53.298023"/>
    <node id="AN" x="-8.0" y="53.30647"/>
    <node id="BS" x="-7.9955" y="53.298023"/>
    <node id="BN" x="-7.9955" y="53.30647"/>
    <node id="CS" x="-7.991" y="53.298023"/>
    <node id="CN" x="-7.991" y="53.30647"/>
    <node id="DS" x="-7.9865" y="53.298023"/>
    <node id="DN" x="-7.9865" y="53.30647"/>
</nodes>
