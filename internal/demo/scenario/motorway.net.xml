<?xml version="1.0" encoding="UTF-8"?>


<net version="1.20" junctionCornerDetail="5" lefthand="true" limitTurnSpeed="5.50" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance" xsi:noNamespaceSchemaLocation="http://sumo.dlr.de/xsd/net_file.xsd">

    <location netOffset="-590177.23,-5895370.00" convBoundary="0.00,-0.00,3338.84,492.33" origBoundary="-7.650000,53.200000,-7.600000,53.204200" projParameter="+proj=utm +zone=29 +ellps=WGS84 +datum=WGS84 +units=m +no_defs"/>

    <edge id=":e_clear_0" function="internal">
        <lane id=":e_clear_0_0" index="0" speed="22.22" length="8.12" shape="2932.39,230.96 2934.85,231.06 2936.53,231.87 2938.20,232.62 2940.63,232.55"/>
        <lane id=":e_clear_0_1" index="1" speed="22.22" length="8.12" shape="2932.39,230.96 2939.87,229.44"/>
    </edge>
    <edge id=":e_diverge_0" function="internal">
        <lane id=":e_diverge_0_0" index="0" speed="26.38" length="29.61" shape="971.81,252.12 979.65,254.25 987.69,257.08 994.79,259.85 999.76,261.81"/>
    </edge>
    <edge id=":e_diverge_1" function="internal">
        <lane id=":e_diverge_1_0" index="0" speed="33.33" length="29.63" shape="971.81,252.12 1000.98,257.91"/>
        <lane id=":e_diverge_1_1" index="1" speed="33.33" length="29.63" shape="972.46,248.99 1001.41,254.74"/>
    </edge>
    <edge id=":e_join_0" function="internal">
        <lane id=":e_join_0_0" index="0" speed="26.38" length="3.32" shape="1597.41,328.06 1598.39,327.91 1599.06,327.84 1599.73,327.83 1600.72,327.87"/>
    </edge>
    <edge id=":e_join_1" function="internal">
        <lane id=":e_join_1_0" index="0" speed="33.33" length="4.98" shape="1595.81,324.38 1600.86,324.67"/>
        <lane id=":e_join_1_1" index="1" speed="33.33" length="4.98" shape="1596.09,321.20 1600.99,321.47"/>
    </edge>
    <edge id=":e_merged_0" function="internal">
        <lane id=":e_merged_0_0" index="0" speed="30.55" length="7.73" shape="1827.39,334.42 1835.22,334.51"/>
        <lane id=":e_merged_0_1" index="1" speed="30.55" length="7.73" shape="1827.53,331.23 1835.15,331.31"/>
    </edge>
    <edge id=":e_works_0" function="internal">
        <lane id=":e_works_0_0" index="0" speed="19.45" length="8.22" shape="2597.30,288.63 2599.65,287.88 2601.00,286.62 2602.35,285.31 2604.68,284.43"/>
        <lane id=":e_works_0_1" index="1" speed="19.45" length="8.22" shape="2596.98,285.44 2604.68,284.43"/>
    </edge>
    <edge id=":w_middle_0" function="internal">
        <lane id=":w_middle_0_0" index="0" speed="33.33" length="0.25" shape="1598.34,303.82 1598.16,303.81"/>
        <lane id=":w_middle_0_1" index="1" speed="33.33" length="0.25" shape="1598.20,307.02 1597.88,307.00"/>
    </edge>

    <edge id="east_approach" from="e_start" to="e_diverge" priority="-1" shape="0.00,11.12 498.53,148.53 997.67,252.61">
        <lane id="east_approach_0" index="0" speed="33.33" length="1001.78" shape="-1.28,15.75 497.40,153.20 971.81,252.12"/>
        <lane id="east_approach_1" index="1" speed="33.33" length="1001.78" shape="-0.43,12.66 498.15,150.09 972.46,248.99"/>
    </edge>
    <edge id="east_junction" from="e_diverge" to="e_join" priority="-1" shape="997.67,252.61 1297.55,293.95 1597.72,319.73">
        <lane id="east_junction_0" index="0" speed="33.33" length="598.66" shape="1000.98,257.91 1297.02,298.72 1595.81,324.38"/>
        <lane id="east_junction_1" index="1" speed="33.33" length="598.66" shape="1001.41,254.74 1297.37,295.54 1596.09,321.20"/>
    </edge>
    <edge id="east_merge" from="e_join" to="e_merged" priority="-1">
        <lane id="east_merge_0" index="0" speed="33.33" length="226.74" acceleration="1" shape="1600.72,327.87 1827.25,337.62"/>
        <lane id="east_merge_1" index="1" speed="33.33" length="226.74" shape="1600.86,324.67 1827.39,334.42"/>
        <lane id="east_merge_2" index="2" speed="33.33" length="226.74" shape="1600.99,321.47 1827.53,331.23"/>
    </edge>
    <edge id="east_onward" from="e_clear" to="e_end" priority="-1">
        <lane id="east_onward_0" index="0" speed="33.33" length="410.74" shape="2940.63,232.55 3339.76,135.59"/>
        <lane id="east_onward_1" index="1" speed="33.33" length="410.74" shape="2939.87,229.44 3339.01,132.48"/>
    </edge>
    <edge id="east_taper" from="e_merged" to="e_works" priority="-1" shape="1831.38,329.79 2232.45,320.84 2600.66,283.46">
        <lane id="east_taper_0" index="0" speed="27.78" length="763.93" shape="1835.22,334.51 2232.75,325.63 2597.30,288.63"/>
        <lane id="east_taper_1" index="1" speed="27.78" length="763.93" shape="1835.15,331.31 2232.55,322.44 2596.98,285.44"/>
    </edge>
    <edge id="east_works" from="e_works" to="e_clear" priority="-1">
        <lane id="east_works_0" index="0" speed="11.11" length="332.04" shape="2604.68,284.43 2932.39,230.96"/>
    </edge>
    <edge id="off_ramp" from="e_diverge" to="town_exit" priority="-1" shape="997.54,259.28 1143.51,313.26 1228.99,385.00 1273.72,491.57">
        <lane id="off_ramp_0" index="0" speed="19.44" length="378.52" shape="999.76,261.81 1142.69,314.66 1227.66,385.98 1272.24,492.19"/>
    </edge>
    <edge id="on_ramp" from="town_entry" to="e_join" priority="-1" shape="1313.80,492.33 1362.36,398.68 1450.15,350.29 1597.60,326.41">
        <lane id="on_ramp_0" index="0" speed="19.44" length="353.13" shape="1315.22,493.07 1363.56,399.85 1450.68,351.83 1597.41,328.06"/>
    </edge>
    <edge id="west_approach" from="w_start" to="w_middle" priority="-1" shape="3338.84,119.81 2936.02,217.66 2600.87,272.34 2232.66,309.72 1831.60,318.67 1597.94,308.61">
        <lane id="west_approach_0" index="0" speed="33.33" length="1758.16" shape="3337.71,115.15 2935.07,212.95 2600.24,267.58 2232.36,304.93 1831.65,313.87 1598.34,303.82"/>
        <lane id="west_approach_1" index="1" speed="33.33" length="1758.16" shape="3338.46,118.26 2935.70,216.09 2600.66,270.75 2232.56,308.12 1831.62,317.07 1598.20,307.02"/>
    </edge>
    <edge id="west_onward" from="w_middle" to="w_end" priority="-1" shape="1597.94,308.61 1297.76,282.82 997.88,241.48 498.74,137.40 0.21,0.00">
        <lane id="west_onward_0" index="0" speed="33.33" length="1630.22" shape="1598.16,303.81 1298.29,278.05 998.70,236.75 499.87,132.73 1.49,-4.63"/>
        <lane id="west_onward_1" index="1" speed="33.33" length="1630.22" shape="1597.88,307.00 1297.94,281.23 998.15,239.90 499.12,135.84 0.64,-1.54"/>
    </edge>

    <junction id="e_clear" type="priority" x="2935.81" y="228.78" incLanes="east_works_0" intLanes=":e_clear_0_0 :e_clear_0_1" shape="2939.50,227.88 2941.01,234.10 2937.93,233.99 2936.85,233.44 2935.76,232.86 2934.43,232.49 2932.64,232.54 2932.13,229.38">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="e_diverge" type="priority" x="997.67" y="252.61" incLanes="east_approach_0 east_approach_1" intLanes=":e_diverge_0_0 :e_diverge_1_0 :e_diverge_1_1" shape="1001.63,253.16 1000.76,259.50 1000.31,260.30 999.20,263.31 993.37,261.03 989.09,259.22 985.57,257.71 981.99,256.38 977.57,255.09 971.48,253.69 972.79,247.42">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="e_end" type="dead_end" x="3338.63" y="130.93" incLanes="east_onward_0 east_onward_1" intLanes="" shape="3340.14,137.15 3338.63,130.93"/>
    <junction id="e_join" type="priority" x="1597.72" y="319.73" incLanes="on_ramp_0 east_junction_0 east_junction_1" intLanes=":e_join_0_0 :e_join_1_0 :e_join_1_1" shape="1601.06,319.87 1600.65,329.47 1599.54,329.43 1599.15,329.44 1598.77,329.47 1598.30,329.54 1597.67,329.64 1597.16,326.48 1597.67,326.32 1597.55,326.23 1597.18,326.15 1596.55,326.06 1595.68,325.98 1596.23,319.60">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="e_merged" type="priority" x="1831.38" y="329.79" incLanes="east_merge_0 east_merge_1 east_merge_2" intLanes=":e_merged_0_0 :e_merged_0_1" shape="1835.12,329.71 1835.26,336.11 1832.20,337.00 1831.22,337.77 1830.24,338.52 1828.98,339.06 1827.18,339.22 1827.59,329.63">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="e_start" type="dead_end" x="0.00" y="11.12" incLanes="" intLanes="" shape="0.00,11.12 -1.70,17.29"/>
    <junction id="e_works" type="zipper" x="2600.66" y="283.46" incLanes="east_taper_0 east_taper_1" intLanes=":e_works_0_0 :e_works_0_1" shape="2604.42,282.85 2604.94,286.00 2602.07,287.31 2601.21,288.21 2600.36,289.09 2599.21,289.80 2597.47,290.22 2596.82,283.85">
        <request index="0" response="10" foes="10" cont="0"/>
        <request index="1" response="01" foes="01" cont="0"/>
    </junction>
    <junction id="town_entry" type="dead_end" x="1313.80" y="492.33" incLanes="" intLanes="" shape="1313.80,492.33 1316.64,493.80"/>
    <junction id="town_exit" type="dead_end" x="1273.72" y="491.57" incLanes="off_ramp_0" intLanes="" shape="1270.77,492.81 1273.72,491.57"/>
    <junction id="w_end" type="dead_end" x="0.21" y="-0.00" incLanes="west_onward_0 west_onward_1" intLanes="" shape="1.91,-6.17 0.21,0.00"/>
    <junction id="w_middle" type="priority" x="1597.94" y="308.61" incLanes="west_approach_0 west_approach_1" intLanes=":w_middle_0_0 :w_middle_0_1" shape="1598.41,302.22 1598.13,308.62 1597.75,308.59 1598.30,302.22">
        <request index="0" response="00" foes="00" cont="0"/>
        <request index="1" response="00" foes="00" cont="0"/>
    </junction>
    <junction id="w_start" type="dead_end" x="3338.84" y="119.81" incLanes="" intLanes="" shape="3338.84,119.81 3337.33,113.59"/>

    <connection from="east_approach" to="off_ramp" fromLane="0" toLane="0" via=":e_diverge_0_0" dir="L" state="M"/>
    <connection from="east_approach" to="east_junction" fromLane="0" toLane="0" via=":e_diverge_1_0" dir="s" state="M"/>
    <connection from="east_approach" to="east_junction" fromLane="1" toLane="1" via=":e_diverge_1_1" dir="s" state="M"/>
    <connection from="east_junction" to="east_merge" fromLane="0" toLane="1" via=":e_join_1_0" dir="s" state="M"/>
    <connection from="east_junction" to="east_merge" fromLane="1" toLane="2" via=":e_join_1_1" dir="s" state="M"/>
    <connection from="east_merge" to="east_taper" fromLane="1" toLane="0" via=":e_merged_0_0" dir="s" state="M"/>
    <connection from="east_merge" to="east_taper" fromLane="2" toLane="1" via=":e_merged_0_1" dir="s" state="M"/>
    <connection from="east_taper" to="east_works" fromLane="0" toLane="0" via=":e_works_0_0" dir="s" state="Z"/>
    <connection from="east_taper" to="east_works" fromLane="1" toLane="0" via=":e_works_0_1" dir="s" state="Z"/>
    <connection from="east_works" to="east_onward" fromLane="0" toLane="0" via=":e_clear_0_0" dir="s" state="M"/>
    <connection from="east_works" to="east_onward" fromLane="0" toLane="1" via=":e_clear_0_1" dir="s" state="M"/>
    <connection from="on_ramp" to="east_merge" fromLane="0" toLane="0" via=":e_join_0_0" dir="s" state="M"/>
    <connection from="west_approach" to="west_onward" fromLane="0" toLane="0" via=":w_middle_0_0" dir="s" state="M"/>
    <connection from="west_approach" to="west_onward" fromLane="1" toLane="1" via=":w_middle_0_1" dir="s" state="M"/>

    <connection from=":e_clear_0" to="east_onward" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":e_clear_0" to="east_onward" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":e_diverge_0" to="off_ramp" fromLane="0" toLane="0" dir="L" state="M"/>
    <connection from=":e_diverge_1" to="east_junction" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":e_diverge_1" to="east_junction" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":e_join_0" to="east_merge" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":e_join_1" to="east_merge" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":e_join_1" to="east_merge" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":e_merged_0" to="east_taper" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":e_merged_0" to="east_taper" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":e_works_0" to="east_works" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":e_works_0" to="east_works" fromLane="1" toLane="0" dir="s" state="M"/>
    <connection from=":w_middle_0" to="west_onward" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":w_middle_0" to="west_onward" fromLane="1" toLane="1" dir="s" state="M"/>

</net>
