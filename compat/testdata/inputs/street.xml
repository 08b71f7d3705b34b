<?xml version="1.0" encoding="UTF-8"?>
<!-- Made-up trajectories in degrees, twice a second. -->
<fcd-export>
    <timestep time="10.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1699980" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="van" x="24.9401000" y="60.1711000" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="10.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1700429" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="van" x="24.9401000" y="60.1710641" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="11.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1700878" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="van" x="24.9401000" y="60.1710282" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="11.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1701327" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9398390" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1709923" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="12.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1701776" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9399520" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1709564" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="12.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1702225" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9400650" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1709205" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="13.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1702674" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9401780" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1708846" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="13.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1703123" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9402910" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1708487" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="14.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1703572" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9404040" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1708128" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="14.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1704021" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9405170" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1707769" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="15.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1704470" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9406300" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
        <vehicle id="van" x="24.9401000" y="60.1707410" angle="180.00" type="van" speed="8.00" lane="south_0"/>
    </timestep>
    <timestep time="15.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1704919" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9407430" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
    </timestep>
    <timestep time="16.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1705368" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9408560" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
    </timestep>
    <timestep time="16.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1705817" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9409690" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
    </timestep>
    <timestep time="17.00">
        <vehicle id="bus 7" x="24.9400000" y="60.1706266" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9410820" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
    </timestep>
    <timestep time="17.50">
        <vehicle id="bus 7" x="24.9400000" y="60.1706715" angle="0.00" type="bus" speed="10.00" lane="north_0"/>
        <vehicle id="taxi" x="24.9411950" y="60.1704000" angle="90.00" type="car" speed="12.50" lane="east_1"/>
    </timestep>
</fcd-export>
