<?xml version="1.0" encoding="UTF-8"?>
<additional>
    <inductionLoop id="eastbound_0" lane="east_taper_0" pos="450" period="600" file="NUL"/>
    <inductionLoop id="eastbound_1" lane="east_taper_1" pos="450" period="600" file="NUL"/>
    <inductionLoop id="westbound_0" lane="west_approach_0" pos="1000" period="600" file="NUL"/>
    <inductionLoop id="westbound_1" lane="west_approach_1" pos="1000" period="600" file="NUL"/>
</additional>
