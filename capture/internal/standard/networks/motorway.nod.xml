<?xml version="1.0" encoding="UTF-8"?>
<!-- An invented motorway. Its nodes and edges are named for the kilometre at which they start. -->
<nodes>
    <node id="km00.0" x="-8.1" y="53.1"/>
    <node id="km03.0" x="-8.055872" y="53.104094"/>
    <node id="km03.4" x="-8.050119" y="53.105059"/>
    <node id="km03.7" x="-8.045813" y="53.1058"/>
    <node id="km08.0" x="-7.982759" y="53.111863"/>
    <node id="km08.4" x="-7.976804" y="53.111593"/>
    <node id="km08.7" x="-7.972354" y="53.111287"/>
    <node id="km13.0" x="-7.910038" y="53.102129"/>
    <node id="km13.4" x="-7.904182" y="53.101423"/>
    <node id="km13.7" x="-7.899766" y="53.100975"/>
    <node id="km17.0" x="-7.85079" y="53.101817"/>
    <node id="km17.4" x="-7.844957" y="53.102586"/>
    <node id="km17.7" x="-7.840605" y="53.103226"/>
    <node id="km20.0" x="-7.807506" y="53.108726"/>
    <node id="exit1" x="-8.05282" y="53.102176"/>
    <node id="entry1" x="-8.051082" y="53.102467"/>
    <node id="exit2" x="-7.980941" y="53.109456"/>
    <node id="entry2" x="-7.979207" y="53.109377"/>
    <node id="exit3" x="-7.908773" y="53.099581"/>
    <node id="entry3" x="-7.906979" y="53.099364"/>
    <node id="exit4" x="-7.847927" y="53.09979"/>
    <node id="entry4" x="-7.846144" y="53.100026"/>
</nodes>
