<?xml version="1.0" encoding="UTF-8"?>
<edges>
    <edge id="east_approach" from="e_start" to="e_diverge" numLanes="2" speed="33.33" shape="-7.6500,53.20010 -7.6425,53.20125 -7.6350,53.20210"/>
    <edge id="east_junction" from="e_diverge" to="e_join" numLanes="2" speed="33.33" shape="-7.6350,53.20210 -7.6305,53.20242 -7.6260,53.20260"/>
    <edge id="east_merge" from="e_join" to="e_merged" numLanes="3" speed="33.33"/>
    <edge id="east_taper" from="e_merged" to="e_works" numLanes="2" speed="27.78" shape="-7.6225,53.20265 -7.6165,53.20250 -7.6110,53.20210"/>
    <edge id="east_works" from="e_works" to="e_clear" numLanes="1" speed="11.11"/>
    <edge id="east_onward" from="e_clear" to="e_end" numLanes="2" speed="33.33"/>
    <edge id="west_approach" from="w_start" to="w_middle" numLanes="2" speed="33.33" shape="-7.6000,53.20050 -7.6060,53.20145 -7.6110,53.20200 -7.6165,53.20240 -7.6225,53.20255 -7.6260,53.20250"/>
    <edge id="west_onward" from="w_middle" to="w_end" numLanes="2" speed="33.33" shape="-7.6260,53.20250 -7.6305,53.20232 -7.6350,53.20200 -7.6425,53.20115 -7.6500,53.20000"/>
    <edge id="off_ramp" from="e_diverge" to="town_exit" numLanes="1" speed="19.44" shape="-7.6350,53.20216 -7.6328,53.20262 -7.6315,53.20325 -7.6308,53.20420"/>
    <edge id="on_ramp" from="town_entry" to="e_join" numLanes="1" speed="19.44" shape="-7.6302,53.20420 -7.6295,53.20335 -7.6282,53.20290 -7.6260,53.20266"/>
</edges>
