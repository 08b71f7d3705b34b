<?xml version="1.0" encoding="UTF-8"?>
<!-- An imaginary motorway across the Irish midlands. x is longitude and y latitude. -->
<nodes>
    <node id="e_start" x="-7.6500" y="53.20010"/>
    <node id="e_diverge" x="-7.6350" y="53.20210"/>
    <node id="e_join" x="-7.6260" y="53.20260"/>
    <node id="e_merged" x="-7.6225" y="53.20265"/>
    <node id="e_works" x="-7.6110" y="53.20210" type="zipper"/>
    <node id="e_clear" x="-7.6060" y="53.20155"/>
    <node id="e_end" x="-7.6000" y="53.20060"/>
    <node id="w_start" x="-7.6000" y="53.20050"/>
    <node id="w_middle" x="-7.6260" y="53.20250"/>
    <node id="w_end" x="-7.6500" y="53.20000"/>
    <node id="town_exit" x="-7.6308" y="53.20420"/>
    <node id="town_entry" x="-7.6302" y="53.20420"/>
</nodes>
