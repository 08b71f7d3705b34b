<?xml version="1.0" encoding="UTF-8"?>


<net version="1.9" junctionCornerDetail="5" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="-573820.16,-5872728.34" convBoundary="0.00,0.00,3752.60,500.95" origBoundary="-7.900000,52.999000,-7.844000,53.003000" projParameter="+proj=utm +zone=29 +ellps=WGS84 +datum=WGS84 +units=m +no_defs"/>

    <edge id=":merge_0" function="internal">
        <lane id=":merge_0_0" index="0" speed="27.77" length="3.38" shape="509.79,107.58 510.77,107.83 511.44,107.96 512.13,108.02 513.13,108.04"/>
    </edge>
    <edge id=":merge_1" function="internal">
        <lane id=":merge_1_0" index="0" speed="33.33" length="3.38" shape="509.70,111.19 513.08,111.24"/>
        <lane id=":merge_1_1" index="1" speed="33.33" length="3.38" shape="509.65,114.39 513.03,114.44"/>
    </edge>
    <edge id=":merged_0" function="internal">
        <lane id=":merged_0_0" index="0" speed="33.33" length="7.86" shape="734.37,114.66 742.30,114.96"/>
        <lane id=":merged_0_1" index="1" speed="33.33" length="7.86" shape="734.32,117.86 742.11,118.15"/>
    </edge>
    <edge id=":meter_0" function="internal">
        <lane id=":meter_0_0" index="0" speed="18.05" length="0.20" shape="403.57,79.41 403.63,79.43 403.66,79.44 403.70,79.45 403.76,79.47"/>
    </edge>

    <edge id="approach" from="start" to="merge" priority="-1">
        <lane id="approach_0" index="0" speed="33.33" length="509.68" shape="0.07,103.35 509.70,111.19"/>
        <lane id="approach_1" index="1" speed="33.33" length="509.68" shape="0.02,106.54 509.65,114.39"/>
    </edge>
    <edge id="main" from="merged" to="end" priority="-1" shape="738.18,119.52 1744.08,179.71 2748.90,306.85 3752.60,500.95">
        <lane id="main_0" index="0" speed="33.33" length="3039.41" shape="742.30,114.96 1744.53,174.93 2749.66,302.11 3753.51,496.23"/>
        <lane id="main_1" index="1" speed="33.33" length="3039.41" shape="742.11,118.15 1744.23,178.12 2749.16,305.27 3752.91,499.37"/>
    </edge>
    <edge id="merging" from="merge" to="merged" priority="-1">
        <lane id="merging_0" index="0" speed="33.33" length="221.32" acceleration="1" shape="513.13,108.04 734.42,111.46"/>
        <lane id="merging_1" index="1" speed="33.33" length="221.32" shape="513.08,111.24 734.37,114.66"/>
        <lane id="merging_2" index="2" speed="33.33" length="221.32" shape="513.03,114.44 734.32,117.86"/>
    </edge>
    <edge id="ramp" from="town" to="meter" priority="-1">
        <lane id="ramp_0" index="0" speed="13.89" length="215.68" shape="203.63,-1.48 403.57,79.41"/>
    </edge>
    <edge id="slip" from="meter" to="merge" priority="-1">
        <lane id="slip_0" index="0" speed="22.22" length="109.70" shape="403.76,79.47 509.79,107.58"/>
    </edge>

    <tlLogic id="meter" type="static" programID="0" offset="0">
        <phase duration="82" state="G"/>
        <phase duration="3"  state="y"/>
        <phase duration="5"  state="r"/>
    </tlLogic>

    <junction id="end" type="dead_end" x="3752.60" y="500.95" incLanes="main_0 main_1" intLanes="" shape="3753.82,494.66 3752.60,500.95"/>
    <junction id="merge" type="priority" x="536.86" y="116.41" incLanes="slip_0 approach_0 approach_1" intLanes=":merge_0_0 :merge_1_0 :merge_1_1" shape="513.01,116.04 513.15,106.44 512.05,106.41 511.66,106.37 511.28,106.30 510.82,106.19 510.20,106.03 509.38,109.12 509.72,109.59 509.62,115.99">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="merged" type="priority" x="738.18" y="119.52" incLanes="merging_0 merging_1 merging_2" intLanes=":merged_0_0 :merged_0_1" shape="742.01,119.75 742.40,113.36 739.37,112.35 738.42,111.54 737.47,110.74 736.24,110.13 734.45,109.86 734.30,119.46">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="meter" type="traffic_light" x="403.16" y="80.97" incLanes="ramp_0" intLanes=":meter_0_0" shape="403.35,81.02 404.17,77.92 402.97,80.89 403.11,80.94 403.16,80.96 403.27,80.99">
        <request index="0" response="0" foes="0" cont="0"/>
    </junction>
    <junction id="start" type="dead_end" x="0.00" y="108.14" incLanes="" intLanes="" shape="-0.00,108.14 0.10,101.75"/>
    <junction id="town" type="dead_end" x="203.03" y="0.00" incLanes="" intLanes="" shape="203.03,0.00 204.23,-2.97"/>

    <connection from="approach" to="merging" fromLane="0" toLane="1" via=":merge_1_0" dir="s" state="M"/>
    <connection from="approach" to="merging" fromLane="1" toLane="2" via=":merge_1_1" dir="s" state="M"/>
    <connection from="merging" to="main" fromLane="1" toLane="0" via=":merged_0_0" dir="s" state="M"/>
    <connection from="merging" to="main" fromLane="2" toLane="1" via=":merged_0_1" dir="s" state="M"/>
    <connection from="ramp" to="slip" fromLane="0" toLane="0" via=":meter_0_0" tl="meter" linkIndex="0" dir="s" state="O"/>
    <connection from="slip" to="merging" fromLane="0" toLane="0" via=":merge_0_0" dir="s" state="M"/>

    <connection from=":merge_0" to="merging" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":merge_1" to="merging" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":merge_1" to="merging" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":merged_0" to="main" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":merged_0" to="main" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":meter_0" to="slip" fromLane="0" toLane="0" dir="s" state="M"/>

</net>
