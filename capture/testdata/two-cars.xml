<?xml version="1.0" encoding="UTF-8"?>
<fcd-export>
  <timestep time="1.00">
    <vehicle id="car.0" x="-6.300000" y="53.300000" angle="90" type="car" speed="20" lane="east_0"/>
  </timestep>
  <timestep time="2.00">
    <vehicle id="car.0" x="-6.299700" y="53.300000" angle="90" type="car" speed="20" lane="east_0"/>
    <vehicle id="car.1" x="-6.300000" y="53.300000" angle="90" type="car" speed="10" lane="east_0"/>
  </timestep>
  <timestep time="3.00">
    <vehicle id="car.0" x="-6.299400" y="53.300000" angle="90" type="car" speed="20" lane="east_0"/>
    <vehicle id="car.1" x="-6.299850" y="53.300000" angle="90" type="car" speed="10" lane="east_0"/>
  </timestep>
</fcd-export>
