<?xml version="1.0" encoding="UTF-8"?>
<connections>
    <connection from="east_approach" to="off_ramp" fromLane="0" toLane="0"/>
    <connection from="east_approach" to="east_junction" fromLane="0" toLane="0"/>
    <connection from="east_approach" to="east_junction" fromLane="1" toLane="1"/>
    <connection from="on_ramp" to="east_merge" fromLane="0" toLane="0"/>
    <connection from="east_junction" to="east_merge" fromLane="0" toLane="1"/>
    <connection from="east_junction" to="east_merge" fromLane="1" toLane="2"/>
    <connection from="east_merge" to="east_taper" fromLane="1" toLane="0"/>
    <connection from="east_merge" to="east_taper" fromLane="2" toLane="1"/>
    <connection from="east_taper" to="east_works" fromLane="0" toLane="0"/>
    <connection from="east_taper" to="east_works" fromLane="1" toLane="0"/>
</connections>
