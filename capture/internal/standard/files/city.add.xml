<?xml version="1.0" encoding="UTF-8"?>
<additional>
    <busStop id="A2-B2" lane="A2-B2_0" startPos="60" endPos="90"/>
    <busStop id="B2-C2" lane="B2-C2_0" startPos="60" endPos="90"/>
    <busStop id="C2-D2" lane="C2-D2_0" startPos="60" endPos="90"/>
    <busStop id="D2-C2" lane="D2-C2_0" startPos="60" endPos="90"/>
    <busStop id="C2-B2" lane="C2-B2_0" startPos="60" endPos="90"/>
    <busStop id="B2-A2" lane="B2-A2_0" startPos="60" endPos="90"/>
    <busStop id="B1-B2" lane="B1-B2_0" startPos="60" endPos="90"/>
    <busStop id="B2-B3" lane="B2-B3_0" startPos="60" endPos="90"/>
    <busStop id="B3-B2" lane="B3-B2_0" startPos="60" endPos="90"/>
    <busStop id="B2-B1" lane="B2-B1_0" startPos="60" endPos="90"/>
</additional>
