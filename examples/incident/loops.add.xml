<?xml version="1.0" encoding="UTF-8"?>
<additional>
    <inductionLoop id="m500_0" lane="main_0" pos="500" period="30" file="NUL"/>
    <inductionLoop id="m500_1" lane="main_1" pos="500" period="30" file="NUL"/>
    <inductionLoop id="m1000_0" lane="main_0" pos="1000" period="30" file="NUL"/>
    <inductionLoop id="m1000_1" lane="main_1" pos="1000" period="30" file="NUL"/>
    <inductionLoop id="m1500_0" lane="main_0" pos="1500" period="30" file="NUL"/>
    <inductionLoop id="m1500_1" lane="main_1" pos="1500" period="30" file="NUL"/>
    <inductionLoop id="m2000_0" lane="main_0" pos="2000" period="30" file="NUL"/>
    <inductionLoop id="m2000_1" lane="main_1" pos="2000" period="30" file="NUL"/>
    <inductionLoop id="m2500_0" lane="main_0" pos="2500" period="30" file="NUL"/>
    <inductionLoop id="m2500_1" lane="main_1" pos="2500" period="30" file="NUL"/>
</additional>
