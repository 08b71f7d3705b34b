<?xml version="1.0" encoding="UTF-8"?>

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50">

    <location netOffset="-566386.43,-5905890.28" convBoundary="0.00,0.00,1406.44,952.34" origBoundary="-8.003750,53.298023,-7.982750,53.306470" projParameter="+proj=utm +zone=29 +ellps=WGS84 +datum=WGS84 +units=m +no_defs"/>

    <edge id=":A1_0" function="internal">
        <lane id=":A1_0_0" index="0" speed="6.51" length="9.03" shape="264.05,221.63 261.59,221.95 259.83,222.97 258.75,224.71 258.37,227.15"/>
    </edge>
    <edge id=":A1_1" function="internal">
        <lane id=":A1_1_0" index="0" speed="11.11" length="14.40" shape="264.05,221.63 249.65,221.43"/>
    </edge>
    <edge id=":A1_2" function="internal">
        <lane id=":A1_2_0" index="0" speed="8.00" length="4.07" shape="264.05,221.63 260.21,221.03 260.05,220.93"/>
    </edge>
    <edge id=":A1_12" function="internal">
        <lane id=":A1_12_0" index="0" speed="8.00" length="10.13" shape="260.05,220.93 257.48,219.34 255.87,216.57 255.37,212.71"/>
    </edge>
    <edge id=":A1_3" function="internal">
        <lane id=":A1_3_0" index="0" speed="6.51" length="9.03" shape="258.57,212.75 258.89,215.21 259.91,216.97 261.65,218.05 264.09,218.43"/>
    </edge>
    <edge id=":A1_4" function="internal">
        <lane id=":A1_4_0" index="0" speed="11.11" length="14.40" shape="258.57,212.75 258.37,227.15"/>
    </edge>
    <edge id=":A1_5" function="internal">
        <lane id=":A1_5_0" index="0" speed="8.00" length="4.07" shape="258.57,212.75 257.97,216.60 257.87,216.75"/>
    </edge>
    <edge id=":A1_13" function="internal">
        <lane id=":A1_13_0" index="0" speed="8.00" length="10.13" shape="257.87,216.75 256.28,219.32 253.51,220.93 249.65,221.43"/>
    </edge>
    <edge id=":A1_6" function="internal">
        <lane id=":A1_6_0" index="0" speed="6.51" length="9.03" shape="249.69,218.23 252.15,217.91 253.91,216.89 254.99,215.15 255.37,212.71"/>
    </edge>
    <edge id=":A1_7" function="internal">
        <lane id=":A1_7_0" index="0" speed="11.11" length="14.40" shape="249.69,218.23 264.09,218.43"/>
    </edge>
    <edge id=":A1_8" function="internal">
        <lane id=":A1_8_0" index="0" speed="8.00" length="4.07" shape="249.69,218.23 253.53,218.83 253.69,218.93"/>
    </edge>
    <edge id=":A1_14" function="internal">
        <lane id=":A1_14_0" index="0" speed="8.00" length="10.13" shape="253.69,218.93 256.26,220.52 257.87,223.29 258.37,227.15"/>
    </edge>
    <edge id=":A1_9" function="internal">
        <lane id=":A1_9_0" index="0" speed="6.51" length="9.03" shape="255.17,227.11 254.85,224.65 253.83,222.89 252.09,221.81 249.65,221.43"/>
    </edge>
    <edge id=":A1_10" function="internal">
        <lane id=":A1_10_0" index="0" speed="11.11" length="14.40" shape="255.17,227.11 255.37,212.71"/>
    </edge>
    <edge id=":A1_11" function="internal">
        <lane id=":A1_11_0" index="0" speed="8.00" length="4.07" shape="255.17,227.11 255.77,223.27 255.87,223.11"/>
    </edge>
    <edge id=":A1_15" function="internal">
        <lane id=":A1_15_0" index="0" speed="8.00" length="10.13" shape="255.87,223.11 257.46,220.54 260.23,218.93 264.09,218.43"/>
    </edge>
    <edge id=":A2_0" function="internal">
        <lane id=":A2_0_0" index="0" speed="6.51" length="9.03" shape="260.51,474.68 258.06,475.00 256.29,476.02 255.22,477.76 254.83,480.20"/>
    </edge>
    <edge id=":A2_1" function="internal">
        <lane id=":A2_1_0" index="0" speed="13.89" length="14.40" shape="260.51,474.68 246.11,474.48"/>
        <lane id=":A2_1_1" index="1" speed="13.89" length="14.40" shape="260.56,471.48 246.16,471.28"/>
    </edge>
    <edge id=":A2_3" function="internal">
        <lane id=":A2_3_0" index="0" speed="8.67" length="3.71" shape="260.56,471.48 256.92,470.72"/>
    </edge>
    <edge id=":A2_14" function="internal">
        <lane id=":A2_14_0" index="0" speed="8.67" length="13.14" shape="256.92,470.72 256.72,470.68 254.00,468.39 252.40,464.62 251.93,459.36"/>
    </edge>
    <edge id=":A2_4" function="internal">
        <lane id=":A2_4_0" index="0" speed="6.51" length="9.03" shape="255.13,459.40 255.44,461.86 256.47,463.62 258.20,464.70 260.65,465.08"/>
    </edge>
    <edge id=":A2_5" function="internal">
        <lane id=":A2_5_0" index="0" speed="11.11" length="20.80" shape="255.13,459.40 254.83,480.20"/>
    </edge>
    <edge id=":A2_6" function="internal">
        <lane id=":A2_6_0" index="0" speed="8.67" length="5.56" shape="255.13,459.40 254.50,464.65 254.39,464.90"/>
    </edge>
    <edge id=":A2_15" function="internal">
        <lane id=":A2_15_0" index="0" speed="8.67" length="11.29" shape="254.39,464.90 252.80,468.37 250.02,470.58 246.16,471.28"/>
    </edge>
    <edge id=":A2_7" function="internal">
        <lane id=":A2_7_0" index="0" speed="6.51" length="9.03" shape="246.25,464.88 248.70,464.56 250.47,463.54 251.54,461.80 251.93,459.36"/>
    </edge>
    <edge id=":A2_8" function="internal">
        <lane id=":A2_8_0" index="0" speed="13.89" length="14.40" shape="246.25,464.88 260.65,465.08"/>
        <lane id=":A2_8_1" index="1" speed="13.89" length="14.40" shape="246.20,468.08 260.60,468.28"/>
    </edge>
    <edge id=":A2_10" function="internal">
        <lane id=":A2_10_0" index="0" speed="8.67" length="3.71" shape="246.20,468.08 249.84,468.84"/>
    </edge>
    <edge id=":A2_16" function="internal">
        <lane id=":A2_16_0" index="0" speed="8.67" length="13.14" shape="249.84,468.84 250.04,468.88 252.76,471.17 254.36,474.94 254.83,480.20"/>
    </edge>
    <edge id=":A2_11" function="internal">
        <lane id=":A2_11_0" index="0" speed="6.51" length="9.03" shape="251.63,480.16 251.32,477.70 250.29,475.94 248.56,474.86 246.11,474.48"/>
    </edge>
    <edge id=":A2_12" function="internal">
        <lane id=":A2_12_0" index="0" speed="11.11" length="20.80" shape="251.63,480.16 251.93,459.36"/>
    </edge>
    <edge id=":A2_13" function="internal">
        <lane id=":A2_13_0" index="0" speed="8.67" length="5.56" shape="251.63,480.16 252.26,474.91 252.37,474.66"/>
    </edge>
    <edge id=":A2_17" function="internal">
        <lane id=":A2_17_0" index="0" speed="8.67" length="11.29" shape="252.37,474.66 253.96,471.19 256.74,468.98 260.60,468.28"/>
    </edge>
    <edge id=":A3_0" function="internal">
        <lane id=":A3_0_0" index="0" speed="6.51" length="9.03" shape="257.06,721.44 254.60,721.76 252.84,722.78 251.76,724.52 251.38,726.96"/>
    </edge>
    <edge id=":A3_1" function="internal">
        <lane id=":A3_1_0" index="0" speed="11.11" length="14.40" shape="257.06,721.44 242.66,721.24"/>
    </edge>
    <edge id=":A3_2" function="internal">
        <lane id=":A3_2_0" index="0" speed="8.00" length="4.07" shape="257.06,721.44 253.21,720.84 253.06,720.74"/>
    </edge>
    <edge id=":A3_12" function="internal">
        <lane id=":A3_12_0" index="0" speed="8.00" length="10.13" shape="253.06,720.74 250.49,719.15 248.88,716.38 248.38,712.52"/>
    </edge>
    <edge id=":A3_3" function="internal">
        <lane id=":A3_3_0" index="0" speed="6.51" length="9.03" shape="251.58,712.56 251.90,715.02 252.92,716.78 254.66,717.86 257.10,718.24"/>
    </edge>
    <edge id=":A3_4" function="internal">
        <lane id=":A3_4_0" index="0" speed="11.11" length="14.40" shape="251.58,712.56 251.38,726.96"/>
    </edge>
    <edge id=":A3_5" function="internal">
        <lane id=":A3_5_0" index="0" speed="8.00" length="4.07" shape="251.58,712.56 250.98,716.41 250.88,716.56"/>
    </edge>
    <edge id=":A3_13" function="internal">
        <lane id=":A3_13_0" index="0" speed="8.00" length="10.13" shape="250.88,716.56 249.29,719.13 246.52,720.74 242.66,721.24"/>
    </edge>
    <edge id=":A3_6" function="internal">
        <lane id=":A3_6_0" index="0" speed="6.51" length="9.03" shape="242.70,718.04 245.16,717.72 246.92,716.70 248.00,714.96 248.38,712.52"/>
    </edge>
    <edge id=":A3_7" function="internal">
        <lane id=":A3_7_0" index="0" speed="11.11" length="14.40" shape="242.70,718.04 257.10,718.24"/>
    </edge>
    <edge id=":A3_8" function="internal">
        <lane id=":A3_8_0" index="0" speed="8.00" length="4.07" shape="242.70,718.04 246.54,718.64 246.70,718.74"/>
    </edge>
    <edge id=":A3_14" function="internal">
        <lane id=":A3_14_0" index="0" speed="8.00" length="10.13" shape="246.70,718.74 249.27,720.33 250.88,723.10 251.38,726.96"/>
    </edge>
    <edge id=":A3_9" function="internal">
        <lane id=":A3_9_0" index="0" speed="6.51" length="9.03" shape="248.18,726.92 247.86,724.46 246.84,722.70 245.10,721.62 242.66,721.24"/>
    </edge>
    <edge id=":A3_10" function="internal">
        <lane id=":A3_10_0" index="0" speed="11.11" length="14.40" shape="248.18,726.92 248.38,712.52"/>
    </edge>
    <edge id=":A3_11" function="internal">
        <lane id=":A3_11_0" index="0" speed="8.00" length="4.07" shape="248.18,726.92 248.78,723.08 248.88,722.92"/>
    </edge>
    <edge id=":A3_15" function="internal">
        <lane id=":A3_15_0" index="0" speed="8.00" length="10.13" shape="248.88,722.92 250.47,720.35 253.24,718.74 257.10,718.24"/>
    </edge>
    <edge id=":B1_0" function="internal">
        <lane id=":B1_0_0" index="0" speed="6.51" length="9.03" shape="567.14,225.88 564.68,226.19 562.92,227.22 561.84,228.95 561.46,231.40"/>
    </edge>
    <edge id=":B1_1" function="internal">
        <lane id=":B1_1_0" index="0" speed="11.11" length="20.80" shape="567.14,225.88 546.34,225.58"/>
    </edge>
    <edge id=":B1_2" function="internal">
        <lane id=":B1_2_0" index="0" speed="8.67" length="5.56" shape="567.14,225.88 561.89,225.25 561.64,225.14"/>
    </edge>
    <edge id=":B1_14" function="internal">
        <lane id=":B1_14_0" index="0" speed="8.67" length="11.29" shape="561.64,225.14 558.17,223.55 555.96,220.77 555.26,216.91"/>
    </edge>
    <edge id=":B1_3" function="internal">
        <lane id=":B1_3_0" index="0" speed="6.51" length="9.03" shape="561.66,217.00 561.98,219.45 563.00,221.22 564.74,222.29 567.18,222.68"/>
    </edge>
    <edge id=":B1_4" function="internal">
        <lane id=":B1_4_0" index="0" speed="13.89" length="14.40" shape="561.66,217.00 561.46,231.40"/>
        <lane id=":B1_4_1" index="1" speed="13.89" length="14.40" shape="558.46,216.95 558.26,231.35"/>
    </edge>
    <edge id=":B1_6" function="internal">
        <lane id=":B1_6_0" index="0" speed="8.67" length="3.71" shape="558.46,216.95 557.70,220.59"/>
    </edge>
    <edge id=":B1_15" function="internal">
        <lane id=":B1_15_0" index="0" speed="8.67" length="13.14" shape="557.70,220.59 557.66,220.79 555.37,223.51 551.60,225.11 546.34,225.58"/>
    </edge>
    <edge id=":B1_7" function="internal">
        <lane id=":B1_7_0" index="0" speed="6.51" length="9.03" shape="546.38,222.38 548.84,222.07 550.60,221.04 551.68,219.31 552.06,216.86"/>
    </edge>
    <edge id=":B1_8" function="internal">
        <lane id=":B1_8_0" index="0" speed="11.11" length="20.80" shape="546.38,222.38 567.18,222.68"/>
    </edge>
    <edge id=":B1_9" function="internal">
        <lane id=":B1_9_0" index="0" speed="8.67" length="5.56" shape="546.38,222.38 551.63,223.01 551.88,223.12"/>
    </edge>
    <edge id=":B1_16" function="internal">
        <lane id=":B1_16_0" index="0" speed="8.67" length="11.29" shape="551.88,223.12 555.35,224.71 557.56,227.49 558.26,231.35"/>
    </edge>
    <edge id=":B1_10" function="internal">
        <lane id=":B1_10_0" index="0" speed="6.51" length="9.03" shape="551.86,231.26 551.54,228.81 550.52,227.04 548.78,225.97 546.34,225.58"/>
    </edge>
    <edge id=":B1_11" function="internal">
        <lane id=":B1_11_0" index="0" speed="13.89" length="14.40" shape="551.86,231.26 552.06,216.86"/>
        <lane id=":B1_11_1" index="1" speed="13.89" length="14.40" shape="555.06,231.31 555.26,216.91"/>
    </edge>
    <edge id=":B1_13" function="internal">
        <lane id=":B1_13_0" index="0" speed="8.67" length="3.71" shape="555.06,231.31 555.82,227.67"/>
    </edge>
    <edge id=":B1_17" function="internal">
        <lane id=":B1_17_0" index="0" speed="8.67" length="13.14" shape="555.82,227.67 555.86,227.47 558.15,224.75 561.92,223.15 567.18,222.68"/>
    </edge>
    <edge id=":B2_0" function="internal">
        <lane id=":B2_0_0" index="0" speed="6.51" length="9.03" shape="563.58,478.93 561.13,479.24 559.36,480.27 558.29,482.00 557.90,484.45"/>
    </edge>
    <edge id=":B2_1" function="internal">
        <lane id=":B2_1_0" index="0" speed="13.89" length="20.80" shape="563.58,478.93 542.78,478.63"/>
        <lane id=":B2_1_1" index="1" speed="13.89" length="20.80" shape="563.63,475.73 542.83,475.43"/>
    </edge>
    <edge id=":B2_3" function="internal">
        <lane id=":B2_3_0" index="0" speed="9.26" length="5.01" shape="563.63,475.73 558.68,474.95"/>
    </edge>
    <edge id=":B2_16" function="internal">
        <lane id=":B2_16_0" index="0" speed="9.26" length="14.34" shape="558.68,474.95 558.39,474.90 554.67,472.60 552.47,468.82 551.80,463.56"/>
    </edge>
    <edge id=":B2_4" function="internal">
        <lane id=":B2_4_0" index="0" speed="6.51" length="9.03" shape="558.20,463.65 558.51,466.10 559.54,467.87 561.27,468.94 563.72,469.33"/>
    </edge>
    <edge id=":B2_5" function="internal">
        <lane id=":B2_5_0" index="0" speed="13.89" length="20.80" shape="558.20,463.65 557.90,484.45"/>
        <lane id=":B2_5_1" index="1" speed="13.89" length="20.80" shape="555.00,463.60 554.70,484.40"/>
    </edge>
    <edge id=":B2_7" function="internal">
        <lane id=":B2_7_0" index="0" speed="9.26" length="5.01" shape="555.00,463.60 554.22,468.56"/>
    </edge>
    <edge id=":B2_17" function="internal">
        <lane id=":B2_17_0" index="0" speed="9.26" length="14.34" shape="554.22,468.56 554.17,468.84 551.87,472.56 548.09,474.76 542.83,475.43"/>
    </edge>
    <edge id=":B2_8" function="internal">
        <lane id=":B2_8_0" index="0" speed="6.51" length="9.03" shape="542.92,469.03 545.37,468.72 547.14,467.69 548.21,465.96 548.60,463.51"/>
    </edge>
    <edge id=":B2_9" function="internal">
        <lane id=":B2_9_0" index="0" speed="13.89" length="20.80" shape="542.92,469.03 563.72,469.33"/>
        <lane id=":B2_9_1" index="1" speed="13.89" length="20.80" shape="542.87,472.23 563.67,472.53"/>
    </edge>
    <edge id=":B2_11" function="internal">
        <lane id=":B2_11_0" index="0" speed="9.26" length="5.02" shape="542.87,472.23 547.83,473.01"/>
    </edge>
    <edge id=":B2_18" function="internal">
        <lane id=":B2_18_0" index="0" speed="9.26" length="14.34" shape="547.83,473.01 548.11,473.06 551.83,475.36 554.03,479.14 554.70,484.40"/>
    </edge>
    <edge id=":B2_12" function="internal">
        <lane id=":B2_12_0" index="0" speed="6.51" length="9.03" shape="548.30,484.31 547.99,481.86 546.96,480.09 545.23,479.02 542.78,478.63"/>
    </edge>
    <edge id=":B2_13" function="internal">
        <lane id=":B2_13_0" index="0" speed="13.89" length="20.80" shape="548.30,484.31 548.60,463.51"/>
        <lane id=":B2_13_1" index="1" speed="13.89" length="20.80" shape="551.50,484.36 551.80,463.56"/>
    </edge>
    <edge id=":B2_15" function="internal">
        <lane id=":B2_15_0" index="0" speed="9.26" length="5.01" shape="551.50,484.36 552.28,479.40"/>
    </edge>
    <edge id=":B2_19" function="internal">
        <lane id=":B2_19_0" index="0" speed="9.26" length="14.34" shape="552.28,479.40 552.33,479.12 554.63,475.40 558.41,473.20 563.67,472.53"/>
    </edge>
    <edge id=":B3_0" function="internal">
        <lane id=":B3_0_0" index="0" speed="6.51" length="9.03" shape="560.11,725.70 557.65,726.01 555.89,727.04 554.81,728.77 554.43,731.22"/>
    </edge>
    <edge id=":B3_1" function="internal">
        <lane id=":B3_1_0" index="0" speed="11.11" length="20.80" shape="560.11,725.70 539.31,725.40"/>
    </edge>
    <edge id=":B3_2" function="internal">
        <lane id=":B3_2_0" index="0" speed="8.67" length="5.56" shape="560.11,725.70 554.86,725.07 554.61,724.96"/>
    </edge>
    <edge id=":B3_14" function="internal">
        <lane id=":B3_14_0" index="0" speed="8.67" length="11.29" shape="554.61,724.96 551.14,723.37 548.93,720.59 548.23,716.73"/>
    </edge>
    <edge id=":B3_3" function="internal">
        <lane id=":B3_3_0" index="0" speed="6.51" length="9.03" shape="554.63,716.82 554.95,719.27 555.97,721.04 557.71,722.11 560.15,722.50"/>
    </edge>
    <edge id=":B3_4" function="internal">
        <lane id=":B3_4_0" index="0" speed="13.89" length="14.40" shape="554.63,716.82 554.43,731.22"/>
        <lane id=":B3_4_1" index="1" speed="13.89" length="14.40" shape="551.43,716.77 551.23,731.17"/>
    </edge>
    <edge id=":B3_6" function="internal">
        <lane id=":B3_6_0" index="0" speed="8.67" length="3.71" shape="551.43,716.77 550.67,720.41"/>
    </edge>
    <edge id=":B3_15" function="internal">
        <lane id=":B3_15_0" index="0" speed="8.67" length="13.14" shape="550.67,720.41 550.63,720.61 548.34,723.33 544.57,724.93 539.31,725.40"/>
    </edge>
    <edge id=":B3_7" function="internal">
        <lane id=":B3_7_0" index="0" speed="6.51" length="9.03" shape="539.35,722.20 541.81,721.89 543.57,720.86 544.65,719.13 545.03,716.68"/>
    </edge>
    <edge id=":B3_8" function="internal">
        <lane id=":B3_8_0" index="0" speed="11.11" length="20.80" shape="539.35,722.20 560.15,722.50"/>
    </edge>
    <edge id=":B3_9" function="internal">
        <lane id=":B3_9_0" index="0" speed="8.67" length="5.56" shape="539.35,722.20 544.60,722.83 544.85,722.94"/>
    </edge>
    <edge id=":B3_16" function="internal">
        <lane id=":B3_16_0" index="0" speed="8.67" length="11.29" shape="544.85,722.94 548.32,724.53 550.53,727.31 551.23,731.17"/>
    </edge>
    <edge id=":B3_10" function="internal">
        <lane id=":B3_10_0" index="0" speed="6.51" length="9.03" shape="544.83,731.08 544.51,728.63 543.49,726.86 541.75,725.79 539.31,725.40"/>
    </edge>
    <edge id=":B3_11" function="internal">
        <lane id=":B3_11_0" index="0" speed="13.89" length="14.40" shape="544.83,731.08 545.03,716.68"/>
        <lane id=":B3_11_1" index="1" speed="13.89" length="14.40" shape="548.03,731.13 548.23,716.73"/>
    </edge>
    <edge id=":B3_13" function="internal">
        <lane id=":B3_13_0" index="0" speed="8.67" length="3.71" shape="548.03,731.13 548.79,727.49"/>
    </edge>
    <edge id=":B3_17" function="internal">
        <lane id=":B3_17_0" index="0" speed="8.67" length="13.14" shape="548.79,727.49 548.83,727.29 551.12,724.57 554.89,722.97 560.15,722.50"/>
    </edge>
    <edge id=":C1_0" function="internal">
        <lane id=":C1_0_0" index="0" speed="6.51" length="9.03" shape="863.83,230.06 861.37,230.38 859.61,231.40 858.53,233.14 858.15,235.58"/>
    </edge>
    <edge id=":C1_1" function="internal">
        <lane id=":C1_1_0" index="0" speed="11.11" length="14.40" shape="863.83,230.06 849.43,229.86"/>
    </edge>
    <edge id=":C1_2" function="internal">
        <lane id=":C1_2_0" index="0" speed="8.00" length="4.07" shape="863.83,230.06 859.98,229.46 859.83,229.36"/>
    </edge>
    <edge id=":C1_12" function="internal">
        <lane id=":C1_12_0" index="0" speed="8.00" length="10.13" shape="859.83,229.36 857.26,227.77 855.65,225.00 855.15,221.14"/>
    </edge>
    <edge id=":C1_3" function="internal">
        <lane id=":C1_3_0" index="0" speed="6.51" length="9.03" shape="858.35,221.18 858.67,223.64 859.69,225.40 861.43,226.48 863.87,226.86"/>
    </edge>
    <edge id=":C1_4" function="internal">
        <lane id=":C1_4_0" index="0" speed="11.11" length="14.40" shape="858.35,221.18 858.15,235.58"/>
    </edge>
    <edge id=":C1_5" function="internal">
        <lane id=":C1_5_0" index="0" speed="8.00" length="4.07" shape="858.35,221.18 857.75,225.03 857.65,225.18"/>
    </edge>
    <edge id=":C1_13" function="internal">
        <lane id=":C1_13_0" index="0" speed="8.00" length="10.13" shape="857.65,225.18 856.06,227.75 853.29,229.36 849.43,229.86"/>
    </edge>
    <edge id=":C1_6" function="internal">
        <lane id=":C1_6_0" index="0" speed="6.51" length="9.03" shape="849.47,226.66 851.93,226.34 853.69,225.32 854.77,223.58 855.15,221.14"/>
    </edge>
    <edge id=":C1_7" function="internal">
        <lane id=":C1_7_0" index="0" speed="11.11" length="14.40" shape="849.47,226.66 863.87,226.86"/>
    </edge>
    <edge id=":C1_8" function="internal">
        <lane id=":C1_8_0" index="0" speed="8.00" length="4.07" shape="849.47,226.66 853.32,227.26 853.47,227.36"/>
    </edge>
    <edge id=":C1_14" function="internal">
        <lane id=":C1_14_0" index="0" speed="8.00" length="10.13" shape="853.47,227.36 856.04,228.95 857.65,231.72 858.15,235.58"/>
    </edge>
    <edge id=":C1_9" function="internal">
        <lane id=":C1_9_0" index="0" speed="6.51" length="9.03" shape="854.95,235.54 854.63,233.08 853.61,231.32 851.87,230.24 849.43,229.86"/>
    </edge>
    <edge id=":C1_10" function="internal">
        <lane id=":C1_10_0" index="0" speed="11.11" length="14.40" shape="854.95,235.54 855.15,221.14"/>
    </edge>
    <edge id=":C1_11" function="internal">
        <lane id=":C1_11_0" index="0" speed="8.00" length="4.07" shape="854.95,235.54 855.55,231.69 855.65,231.54"/>
    </edge>
    <edge id=":C1_15" function="internal">
        <lane id=":C1_15_0" index="0" speed="8.00" length="10.13" shape="855.65,231.54 857.24,228.97 860.01,227.36 863.87,226.86"/>
    </edge>
    <edge id=":C2_0" function="internal">
        <lane id=":C2_0_0" index="0" speed="6.51" length="9.03" shape="860.25,483.11 857.80,483.43 856.03,484.45 854.96,486.19 854.57,488.63"/>
    </edge>
    <edge id=":C2_1" function="internal">
        <lane id=":C2_1_0" index="0" speed="13.89" length="14.40" shape="860.25,483.11 845.85,482.91"/>
        <lane id=":C2_1_1" index="1" speed="13.89" length="14.40" shape="860.30,479.91 845.90,479.71"/>
    </edge>
    <edge id=":C2_3" function="internal">
        <lane id=":C2_3_0" index="0" speed="8.67" length="3.71" shape="860.30,479.91 856.66,479.15"/>
    </edge>
    <edge id=":C2_14" function="internal">
        <lane id=":C2_14_0" index="0" speed="8.67" length="13.14" shape="856.66,479.15 856.46,479.11 853.74,476.82 852.14,473.05 851.67,467.79"/>
    </edge>
    <edge id=":C2_4" function="internal">
        <lane id=":C2_4_0" index="0" speed="6.51" length="9.03" shape="854.87,467.83 855.18,470.29 856.21,472.05 857.94,473.13 860.39,473.51"/>
    </edge>
    <edge id=":C2_5" function="internal">
        <lane id=":C2_5_0" index="0" speed="11.11" length="20.80" shape="854.87,467.83 854.57,488.63"/>
    </edge>
    <edge id=":C2_6" function="internal">
        <lane id=":C2_6_0" index="0" speed="8.67" length="5.56" shape="854.87,467.83 854.24,473.08 854.13,473.33"/>
    </edge>
    <edge id=":C2_15" function="internal">
        <lane id=":C2_15_0" index="0" speed="8.67" length="11.29" shape="854.13,473.33 852.54,476.80 849.76,479.01 845.90,479.71"/>
    </edge>
    <edge id=":C2_7" function="internal">
        <lane id=":C2_7_0" index="0" speed="6.51" length="9.03" shape="845.99,473.31 848.44,472.99 850.21,471.97 851.28,470.23 851.67,467.79"/>
    </edge>
    <edge id=":C2_8" function="internal">
        <lane id=":C2_8_0" index="0" speed="13.89" length="14.40" shape="845.99,473.31 860.39,473.51"/>
        <lane id=":C2_8_1" index="1" speed="13.89" length="14.40" shape="845.94,476.51 860.34,476.71"/>
    </edge>
    <edge id=":C2_10" function="internal">
        <lane id=":C2_10_0" index="0" speed="8.67" length="3.71" shape="845.94,476.51 849.58,477.27"/>
    </edge>
    <edge id=":C2_16" function="internal">
        <lane id=":C2_16_0" index="0" speed="8.67" length="13.14" shape="849.58,477.27 849.78,477.31 852.50,479.60 854.10,483.37 854.57,488.63"/>
    </edge>
    <edge id=":C2_11" function="internal">
        <lane id=":C2_11_0" index="0" speed="6.51" length="9.03" shape="851.37,488.59 851.06,486.13 850.03,484.37 848.30,483.29 845.85,482.91"/>
    </edge>
    <edge id=":C2_12" function="internal">
        <lane id=":C2_12_0" index="0" speed="11.11" length="20.80" shape="851.37,488.59 851.67,467.79"/>
    </edge>
    <edge id=":C2_13" function="internal">
        <lane id=":C2_13_0" index="0" speed="8.67" length="5.56" shape="851.37,488.59 852.00,483.34 852.11,483.09"/>
    </edge>
    <edge id=":C2_17" function="internal">
        <lane id=":C2_17_0" index="0" speed="8.67" length="11.29" shape="852.11,483.09 853.70,479.62 856.48,477.41 860.34,476.71"/>
    </edge>
    <edge id=":C3_0" function="internal">
        <lane id=":C3_0_0" index="0" speed="6.51" length="9.03" shape="856.77,729.87 854.31,730.19 852.55,731.21 851.47,732.95 851.09,735.39"/>
    </edge>
    <edge id=":C3_1" function="internal">
        <lane id=":C3_1_0" index="0" speed="11.11" length="14.40" shape="856.77,729.87 842.37,729.67"/>
    </edge>
    <edge id=":C3_2" function="internal">
        <lane id=":C3_2_0" index="0" speed="8.00" length="4.07" shape="856.77,729.87 852.92,729.27 852.77,729.17"/>
    </edge>
    <edge id=":C3_12" function="internal">
        <lane id=":C3_12_0" index="0" speed="8.00" length="10.13" shape="852.77,729.17 850.20,727.58 848.59,724.81 848.09,720.95"/>
    </edge>
    <edge id=":C3_3" function="internal">
        <lane id=":C3_3_0" index="0" speed="6.51" length="9.03" shape="851.29,720.99 851.61,723.45 852.63,725.21 854.37,726.29 856.81,726.67"/>
    </edge>
    <edge id=":C3_4" function="internal">
        <lane id=":C3_4_0" index="0" speed="11.11" length="14.40" shape="851.29,720.99 851.09,735.39"/>
    </edge>
    <edge id=":C3_5" function="internal">
        <lane id=":C3_5_0" index="0" speed="8.00" length="4.07" shape="851.29,720.99 850.69,724.84 850.59,724.99"/>
    </edge>
    <edge id=":C3_13" function="internal">
        <lane id=":C3_13_0" index="0" speed="8.00" length="10.13" shape="850.59,724.99 849.00,727.56 846.23,729.17 842.37,729.67"/>
    </edge>
    <edge id=":C3_6" function="internal">
        <lane id=":C3_6_0" index="0" speed="6.51" length="9.03" shape="842.41,726.47 844.87,726.15 846.63,725.13 847.71,723.39 848.09,720.95"/>
    </edge>
    <edge id=":C3_7" function="internal">
        <lane id=":C3_7_0" index="0" speed="11.11" length="14.40" shape="842.41,726.47 856.81,726.67"/>
    </edge>
    <edge id=":C3_8" function="internal">
        <lane id=":C3_8_0" index="0" speed="8.00" length="4.07" shape="842.41,726.47 846.25,727.07 846.41,727.17"/>
    </edge>
    <edge id=":C3_14" function="internal">
        <lane id=":C3_14_0" index="0" speed="8.00" length="10.13" shape="846.41,727.17 848.98,728.76 850.59,731.53 851.09,735.39"/>
    </edge>
    <edge id=":C3_9" function="internal">
        <lane id=":C3_9_0" index="0" speed="6.51" length="9.03" shape="847.89,735.35 847.57,732.89 846.55,731.13 844.81,730.05 842.37,729.67"/>
    </edge>
    <edge id=":C3_10" function="internal">
        <lane id=":C3_10_0" index="0" speed="11.11" length="14.40" shape="847.89,735.35 848.09,720.95"/>
    </edge>
    <edge id=":C3_11" function="internal">
        <lane id=":C3_11_0" index="0" speed="8.00" length="4.07" shape="847.89,735.35 848.49,731.50 848.59,731.35"/>
    </edge>
    <edge id=":C3_15" function="internal">
        <lane id=":C3_15_0" index="0" speed="8.00" length="10.13" shape="848.59,731.35 850.18,728.78 852.95,727.17 856.81,726.67"/>
    </edge>
    <edge id=":D1_0" function="internal">
        <lane id=":D1_0_0" index="0" speed="6.51" length="9.03" shape="1163.71,234.30 1161.25,234.62 1159.49,235.64 1158.41,237.38 1158.03,239.82"/>
    </edge>
    <edge id=":D1_1" function="internal">
        <lane id=":D1_1_0" index="0" speed="11.11" length="14.40" shape="1163.71,234.30 1149.31,234.10"/>
    </edge>
    <edge id=":D1_2" function="internal">
        <lane id=":D1_2_0" index="0" speed="8.00" length="4.07" shape="1163.71,234.30 1159.86,233.70 1159.71,233.60"/>
    </edge>
    <edge id=":D1_12" function="internal">
        <lane id=":D1_12_0" index="0" speed="8.00" length="10.13" shape="1159.71,233.60 1157.14,232.01 1155.53,229.24 1155.03,225.38"/>
    </edge>
    <edge id=":D1_3" function="internal">
        <lane id=":D1_3_0" index="0" speed="6.51" length="9.03" shape="1158.23,225.42 1158.55,227.88 1159.57,229.64 1161.31,230.72 1163.75,231.10"/>
    </edge>
    <edge id=":D1_4" function="internal">
        <lane id=":D1_4_0" index="0" speed="11.11" length="14.40" shape="1158.23,225.42 1158.03,239.82"/>
    </edge>
    <edge id=":D1_5" function="internal">
        <lane id=":D1_5_0" index="0" speed="8.00" length="4.07" shape="1158.23,225.42 1157.63,229.27 1157.53,229.42"/>
    </edge>
    <edge id=":D1_13" function="internal">
        <lane id=":D1_13_0" index="0" speed="8.00" length="10.13" shape="1157.53,229.42 1155.94,231.99 1153.17,233.60 1149.31,234.10"/>
    </edge>
    <edge id=":D1_6" function="internal">
        <lane id=":D1_6_0" index="0" speed="6.51" length="9.03" shape="1149.35,230.90 1151.81,230.58 1153.57,229.56 1154.65,227.82 1155.03,225.38"/>
    </edge>
    <edge id=":D1_7" function="internal">
        <lane id=":D1_7_0" index="0" speed="11.11" length="14.40" shape="1149.35,230.90 1163.75,231.10"/>
    </edge>
    <edge id=":D1_8" function="internal">
        <lane id=":D1_8_0" index="0" speed="8.00" length="4.07" shape="1149.35,230.90 1153.20,231.50 1153.35,231.60"/>
    </edge>
    <edge id=":D1_14" function="internal">
        <lane id=":D1_14_0" index="0" speed="8.00" length="10.13" shape="1153.35,231.60 1155.92,233.19 1157.53,235.96 1158.03,239.82"/>
    </edge>
    <edge id=":D1_9" function="internal">
        <lane id=":D1_9_0" index="0" speed="6.51" length="9.03" shape="1154.83,239.78 1154.51,237.32 1153.49,235.56 1151.75,234.48 1149.31,234.10"/>
    </edge>
    <edge id=":D1_10" function="internal">
        <lane id=":D1_10_0" index="0" speed="11.11" length="14.40" shape="1154.83,239.78 1155.03,225.38"/>
    </edge>
    <edge id=":D1_11" function="internal">
        <lane id=":D1_11_0" index="0" speed="8.00" length="4.07" shape="1154.83,239.78 1155.43,235.93 1155.53,235.78"/>
    </edge>
    <edge id=":D1_15" function="internal">
        <lane id=":D1_15_0" index="0" speed="8.00" length="10.13" shape="1155.53,235.78 1157.12,233.21 1159.89,231.60 1163.75,231.10"/>
    </edge>
    <edge id=":D2_0" function="internal">
        <lane id=":D2_0_0" index="0" speed="6.51" length="9.03" shape="1160.12,487.35 1157.67,487.67 1155.90,488.69 1154.83,490.43 1154.44,492.87"/>
    </edge>
    <edge id=":D2_1" function="internal">
        <lane id=":D2_1_0" index="0" speed="13.89" length="14.40" shape="1160.12,487.35 1145.72,487.15"/>
        <lane id=":D2_1_1" index="1" speed="13.89" length="14.40" shape="1160.17,484.15 1145.77,483.95"/>
    </edge>
    <edge id=":D2_3" function="internal">
        <lane id=":D2_3_0" index="0" speed="8.67" length="3.71" shape="1160.17,484.15 1156.53,483.39"/>
    </edge>
    <edge id=":D2_14" function="internal">
        <lane id=":D2_14_0" index="0" speed="8.67" length="13.14" shape="1156.53,483.39 1156.33,483.35 1153.61,481.06 1152.01,477.29 1151.54,472.03"/>
    </edge>
    <edge id=":D2_4" function="internal">
        <lane id=":D2_4_0" index="0" speed="6.51" length="9.03" shape="1154.74,472.07 1155.05,474.53 1156.08,476.29 1157.81,477.37 1160.26,477.75"/>
    </edge>
    <edge id=":D2_5" function="internal">
        <lane id=":D2_5_0" index="0" speed="11.11" length="20.80" shape="1154.74,472.07 1154.44,492.87"/>
    </edge>
    <edge id=":D2_6" function="internal">
        <lane id=":D2_6_0" index="0" speed="8.67" length="5.56" shape="1154.74,472.07 1154.11,477.32 1154.00,477.57"/>
    </edge>
    <edge id=":D2_15" function="internal">
        <lane id=":D2_15_0" index="0" speed="8.67" length="11.29" shape="1154.00,477.57 1152.41,481.04 1149.63,483.25 1145.77,483.95"/>
    </edge>
    <edge id=":D2_7" function="internal">
        <lane id=":D2_7_0" index="0" speed="6.51" length="9.03" shape="1145.86,477.55 1148.31,477.23 1150.08,476.21 1151.15,474.47 1151.54,472.03"/>
    </edge>
    <edge id=":D2_8" function="internal">
        <lane id=":D2_8_0" index="0" speed="13.89" length="14.40" shape="1145.86,477.55 1160.26,477.75"/>
        <lane id=":D2_8_1" index="1" speed="13.89" length="14.40" shape="1145.81,480.75 1160.21,480.95"/>
    </edge>
    <edge id=":D2_10" function="internal">
        <lane id=":D2_10_0" index="0" speed="8.67" length="3.71" shape="1145.81,480.75 1149.45,481.51"/>
    </edge>
    <edge id=":D2_16" function="internal">
        <lane id=":D2_16_0" index="0" speed="8.67" length="13.14" shape="1149.45,481.51 1149.65,481.55 1152.37,483.84 1153.97,487.61 1154.44,492.87"/>
    </edge>
    <edge id=":D2_11" function="internal">
        <lane id=":D2_11_0" index="0" speed="6.51" length="9.03" shape="1151.24,492.83 1150.93,490.37 1149.90,488.61 1148.17,487.53 1145.72,487.15"/>
    </edge>
    <edge id=":D2_12" function="internal">
        <lane id=":D2_12_0" index="0" speed="11.11" length="20.80" shape="1151.24,492.83 1151.54,472.03"/>
    </edge>
    <edge id=":D2_13" function="internal">
        <lane id=":D2_13_0" index="0" speed="8.67" length="5.56" shape="1151.24,492.83 1151.87,487.58 1151.98,487.33"/>
    </edge>
    <edge id=":D2_17" function="internal">
        <lane id=":D2_17_0" index="0" speed="8.67" length="11.29" shape="1151.98,487.33 1153.57,483.86 1156.35,481.65 1160.21,480.95"/>
    </edge>
    <edge id=":D3_0" function="internal">
        <lane id=":D3_0_0" index="0" speed="6.51" length="9.03" shape="1156.62,734.11 1154.16,734.43 1152.40,735.45 1151.32,737.19 1150.94,739.63"/>
    </edge>
    <edge id=":D3_1" function="internal">
        <lane id=":D3_1_0" index="0" speed="11.11" length="14.40" shape="1156.62,734.11 1142.22,733.91"/>
    </edge>
    <edge id=":D3_2" function="internal">
        <lane id=":D3_2_0" index="0" speed="8.00" length="4.07" shape="1156.62,734.11 1152.77,733.51 1152.62,733.41"/>
    </edge>
    <edge id=":D3_12" function="internal">
        <lane id=":D3_12_0" index="0" speed="8.00" length="10.13" shape="1152.62,733.41 1150.05,731.82 1148.44,729.05 1147.94,725.19"/>
    </edge>
    <edge id=":D3_3" function="internal">
        <lane id=":D3_3_0" index="0" speed="6.51" length="9.03" shape="1151.14,725.23 1151.46,727.69 1152.48,729.45 1154.22,730.53 1156.66,730.91"/>
    </edge>
    <edge id=":D3_4" function="internal">
        <lane id=":D3_4_0" index="0" speed="11.11" length="14.40" shape="1151.14,725.23 1150.94,739.63"/>
    </edge>
    <edge id=":D3_5" function="internal">
        <lane id=":D3_5_0" index="0" speed="8.00" length="4.07" shape="1151.14,725.23 1150.54,729.08 1150.44,729.23"/>
    </edge>
    <edge id=":D3_13" function="internal">
        <lane id=":D3_13_0" index="0" speed="8.00" length="10.13" shape="1150.44,729.23 1148.85,731.80 1146.08,733.41 1142.22,733.91"/>
    </edge>
    <edge id=":D3_6" function="internal">
        <lane id=":D3_6_0" index="0" speed="6.51" length="9.03" shape="1142.26,730.71 1144.72,730.39 1146.48,729.37 1147.56,727.63 1147.94,725.19"/>
    </edge>
    <edge id=":D3_7" function="internal">
        <lane id=":D3_7_0" index="0" speed="11.11" length="14.40" shape="1142.26,730.71 1156.66,730.91"/>
    </edge>
    <edge id=":D3_8" function="internal">
        <lane id=":D3_8_0" index="0" speed="8.00" length="4.07" shape="1142.26,730.71 1146.11,731.31 1146.26,731.41"/>
    </edge>
    <edge id=":D3_14" function="internal">
        <lane id=":D3_14_0" index="0" speed="8.00" length="10.13" shape="1146.26,731.41 1148.83,733.00 1150.44,735.77 1150.94,739.63"/>
    </edge>
    <edge id=":D3_9" function="internal">
        <lane id=":D3_9_0" index="0" speed="6.51" length="9.03" shape="1147.74,739.59 1147.42,737.13 1146.40,735.37 1144.66,734.29 1142.22,733.91"/>
    </edge>
    <edge id=":D3_10" function="internal">
        <lane id=":D3_10_0" index="0" speed="11.11" length="14.40" shape="1147.74,739.59 1147.94,725.19"/>
    </edge>
    <edge id=":D3_11" function="internal">
        <lane id=":D3_11_0" index="0" speed="8.00" length="4.07" shape="1147.74,739.59 1148.34,735.74 1148.44,735.59"/>
    </edge>
    <edge id=":D3_15" function="internal">
        <lane id=":D3_15_0" index="0" speed="8.00" length="10.13" shape="1148.44,735.59 1150.03,733.02 1152.80,731.41 1156.66,730.91"/>
    </edge>

    <edge id="A1-A2" from="A1" to="A2" priority="1">
        <lane id="A1-A2_0" index="0" speed="11.11" length="232.27" shape="258.37,227.15 255.13,459.40"/>
    </edge>
    <edge id="A1-AS" from="A1" to="AS" priority="1">
        <lane id="A1-AS_0" index="0" speed="11.11" length="212.75" shape="255.37,212.71 258.35,-0.02"/>
    </edge>
    <edge id="A1-B1" from="A1" to="B1" priority="1">
        <lane id="A1-B1_0" index="0" speed="11.11" length="282.32" shape="264.09,218.43 546.38,222.38"/>
    </edge>
    <edge id="A1-W1" from="A1" to="W1" priority="1">
        <lane id="A1-W1_0" index="0" speed="11.11" length="242.72" shape="249.65,221.43 6.95,218.04"/>
    </edge>
    <edge id="A2-A1" from="A2" to="A1" priority="1">
        <lane id="A2-A1_0" index="0" speed="11.11" length="232.27" shape="251.93,459.36 255.17,227.11"/>
    </edge>
    <edge id="A2-A3" from="A2" to="A3" priority="1">
        <lane id="A2-A3_0" index="0" speed="11.11" length="232.38" shape="254.83,480.20 251.58,712.56"/>
    </edge>
    <edge id="A2-B2" from="A2" to="B2" priority="2">
        <lane id="A2-B2_0" index="0" speed="13.89" length="282.30" shape="260.65,465.08 542.92,469.03"/>
        <lane id="A2-B2_1" index="1" speed="13.89" length="282.30" shape="260.60,468.28 542.87,472.23"/>
    </edge>
    <edge id="A2-W2" from="A2" to="W2" priority="2">
        <lane id="A2-W2_0" index="0" speed="13.89" length="242.71" shape="246.11,474.48 3.42,471.09"/>
        <lane id="A2-W2_1" index="1" speed="13.89" length="242.71" shape="246.16,471.28 3.47,467.89"/>
    </edge>
    <edge id="A3-A2" from="A3" to="A2" priority="1">
        <lane id="A3-A2_0" index="0" speed="11.11" length="232.38" shape="248.38,712.52 251.63,480.16"/>
    </edge>
    <edge id="A3-AN" from="A3" to="AN" priority="1">
        <lane id="A3-AN_0" index="0" speed="11.11" length="212.75" shape="251.38,726.96 248.40,939.69"/>
    </edge>
    <edge id="A3-B3" from="A3" to="B3" priority="1">
        <lane id="A3-B3_0" index="0" speed="11.11" length="282.28" shape="257.10,718.24 539.35,722.20"/>
    </edge>
    <edge id="A3-W3" from="A3" to="W3" priority="1">
        <lane id="A3-W3_0" index="0" speed="11.11" length="242.70" shape="242.66,721.24 -0.02,717.85"/>
    </edge>
    <edge id="AN-A3" from="AN" to="A3" priority="1">
        <lane id="AN-A3_0" index="0" speed="11.11" length="212.75" shape="245.20,939.65 248.18,726.92"/>
    </edge>
    <edge id="AS-A1" from="AS" to="A1" priority="1">
        <lane id="AS-A1_0" index="0" speed="11.11" length="212.75" shape="261.55,0.02 258.57,212.75"/>
    </edge>
    <edge id="B1-A1" from="B1" to="A1" priority="1">
        <lane id="B1-A1_0" index="0" speed="11.11" length="282.32" shape="546.34,225.58 264.05,221.63"/>
    </edge>
    <edge id="B1-B2" from="B1" to="B2" priority="2">
        <lane id="B1-B2_0" index="0" speed="13.89" length="232.27" shape="561.46,231.40 558.20,463.65"/>
        <lane id="B1-B2_1" index="1" speed="13.89" length="232.27" shape="558.26,231.35 555.00,463.60"/>
    </edge>
    <edge id="B1-BS" from="B1" to="BS" priority="2">
        <lane id="B1-BS_0" index="0" speed="13.89" length="212.74" shape="552.06,216.86 555.05,4.14"/>
        <lane id="B1-BS_1" index="1" speed="13.89" length="212.74" shape="555.26,216.91 558.25,4.19"/>
    </edge>
    <edge id="B1-C1" from="B1" to="C1" priority="1">
        <lane id="B1-C1_0" index="0" speed="11.11" length="282.32" shape="567.18,222.68 849.47,226.66"/>
    </edge>
    <edge id="B2-A2" from="B2" to="A2" priority="2">
        <lane id="B2-A2_0" index="0" speed="13.89" length="282.30" shape="542.78,478.63 260.51,474.68"/>
        <lane id="B2-A2_1" index="1" speed="13.89" length="282.30" shape="542.83,475.43 260.56,471.48"/>
    </edge>
    <edge id="B2-B1" from="B2" to="B1" priority="2">
        <lane id="B2-B1_0" index="0" speed="13.89" length="232.27" shape="548.60,463.51 551.86,231.26"/>
        <lane id="B2-B1_1" index="1" speed="13.89" length="232.27" shape="551.80,463.56 555.06,231.31"/>
    </edge>
    <edge id="B2-B3" from="B2" to="B3" priority="2">
        <lane id="B2-B3_0" index="0" speed="13.89" length="232.39" shape="557.90,484.45 554.63,716.82"/>
        <lane id="B2-B3_1" index="1" speed="13.89" length="232.39" shape="554.70,484.40 551.43,716.77"/>
    </edge>
    <edge id="B2-C2" from="B2" to="C2" priority="2">
        <lane id="B2-C2_0" index="0" speed="13.89" length="282.30" shape="563.72,469.33 845.99,473.31"/>
        <lane id="B2-C2_1" index="1" speed="13.89" length="282.30" shape="563.67,472.53 845.94,476.51"/>
    </edge>
    <edge id="B3-A3" from="B3" to="A3" priority="1">
        <lane id="B3-A3_0" index="0" speed="11.11" length="282.28" shape="539.31,725.40 257.06,721.44"/>
    </edge>
    <edge id="B3-B2" from="B3" to="B2" priority="2">
        <lane id="B3-B2_0" index="0" speed="13.89" length="232.39" shape="545.03,716.68 548.30,484.31"/>
        <lane id="B3-B2_1" index="1" speed="13.89" length="232.39" shape="548.23,716.73 551.50,484.36"/>
    </edge>
    <edge id="B3-BN" from="B3" to="BN" priority="2">
        <lane id="B3-BN_0" index="0" speed="13.89" length="212.74" shape="554.43,731.22 551.44,943.94"/>
        <lane id="B3-BN_1" index="1" speed="13.89" length="212.74" shape="551.23,731.17 548.24,943.89"/>
    </edge>
    <edge id="B3-C3" from="B3" to="C3" priority="1">
        <lane id="B3-C3_0" index="0" speed="11.11" length="282.29" shape="560.15,722.50 842.41,726.47"/>
    </edge>
    <edge id="BN-B3" from="BN" to="B3" priority="2">
        <lane id="BN-B3_0" index="0" speed="13.89" length="212.74" shape="541.84,943.80 544.83,731.08"/>
        <lane id="BN-B3_1" index="1" speed="13.89" length="212.74" shape="545.04,943.85 548.03,731.13"/>
    </edge>
    <edge id="BS-B1" from="BS" to="B1" priority="2">
        <lane id="BS-B1_0" index="0" speed="13.89" length="212.74" shape="564.65,4.28 561.66,217.00"/>
        <lane id="BS-B1_1" index="1" speed="13.89" length="212.74" shape="561.45,4.23 558.46,216.95"/>
    </edge>
    <edge id="C1-B1" from="C1" to="B1" priority="1">
        <lane id="C1-B1_0" index="0" speed="11.11" length="282.32" shape="849.43,229.86 567.14,225.88"/>
    </edge>
    <edge id="C1-C2" from="C1" to="C2" priority="1">
        <lane id="C1-C2_0" index="0" speed="11.11" length="232.27" shape="858.15,235.58 854.87,467.83"/>
    </edge>
    <edge id="C1-CS" from="C1" to="CS" priority="1">
        <lane id="C1-CS_0" index="0" speed="11.11" length="212.75" shape="855.15,221.14 858.15,8.41"/>
    </edge>
    <edge id="C1-D1" from="C1" to="D1" priority="1">
        <lane id="C1-D1_0" index="0" speed="11.11" length="285.51" shape="863.87,226.86 1149.35,230.90"/>
    </edge>
    <edge id="C2-B2" from="C2" to="B2" priority="2">
        <lane id="C2-B2_0" index="0" speed="13.89" length="282.30" shape="845.85,482.91 563.58,478.93"/>
        <lane id="C2-B2_1" index="1" speed="13.89" length="282.30" shape="845.90,479.71 563.63,475.73"/>
    </edge>
    <edge id="C2-C1" from="C2" to="C1" priority="1">
        <lane id="C2-C1_0" index="0" speed="11.11" length="232.27" shape="851.67,467.79 854.95,235.54"/>
    </edge>
    <edge id="C2-C3" from="C2" to="C3" priority="1">
        <lane id="C2-C3_0" index="0" speed="11.11" length="232.38" shape="854.57,488.63 851.29,720.99"/>
    </edge>
    <edge id="C2-D2" from="C2" to="D2" priority="2">
        <lane id="C2-D2_0" index="0" speed="13.89" length="285.50" shape="860.39,473.51 1145.86,477.55"/>
        <lane id="C2-D2_1" index="1" speed="13.89" length="285.50" shape="860.34,476.71 1145.81,480.75"/>
    </edge>
    <edge id="C3-B3" from="C3" to="B3" priority="1">
        <lane id="C3-B3_0" index="0" speed="11.11" length="282.29" shape="842.37,729.67 560.11,725.70"/>
    </edge>
    <edge id="C3-C2" from="C3" to="C2" priority="1">
        <lane id="C3-C2_0" index="0" speed="11.11" length="232.38" shape="848.09,720.95 851.37,488.59"/>
    </edge>
    <edge id="C3-CN" from="C3" to="CN" priority="1">
        <lane id="C3-CN_0" index="0" speed="11.11" length="212.75" shape="851.09,735.39 848.08,948.12"/>
    </edge>
    <edge id="C3-D3" from="C3" to="D3" priority="1">
        <lane id="C3-D3_0" index="0" speed="11.11" length="285.48" shape="856.81,726.67 1142.26,730.71"/>
    </edge>
    <edge id="CN-C3" from="CN" to="C3" priority="1">
        <lane id="CN-C3_0" index="0" speed="11.11" length="212.75" shape="844.88,948.08 847.89,735.35"/>
    </edge>
    <edge id="CS-C1" from="CS" to="C1" priority="1">
        <lane id="CS-C1_0" index="0" speed="11.11" length="212.75" shape="861.35,8.45 858.35,221.18"/>
    </edge>
    <edge id="D1-C1" from="D1" to="C1" priority="1">
        <lane id="D1-C1_0" index="0" speed="11.11" length="285.51" shape="1149.31,234.10 863.83,230.06"/>
    </edge>
    <edge id="D1-D2" from="D1" to="D2" priority="1">
        <lane id="D1-D2_0" index="0" speed="11.11" length="232.28" shape="1158.03,239.82 1154.74,472.07"/>
    </edge>
    <edge id="D1-DS" from="D1" to="DS" priority="1">
        <lane id="D1-DS_0" index="0" speed="11.11" length="212.74" shape="1155.03,225.38 1158.05,12.66"/>
    </edge>
    <edge id="D1-E1" from="D1" to="E1" priority="1">
        <lane id="D1-E1_0" index="0" speed="11.11" length="242.74" shape="1163.75,231.10 1406.46,234.55"/>
    </edge>
    <edge id="D2-C2" from="D2" to="C2" priority="2">
        <lane id="D2-C2_0" index="0" speed="13.89" length="285.50" shape="1145.72,487.15 860.25,483.11"/>
        <lane id="D2-C2_1" index="1" speed="13.89" length="285.50" shape="1145.77,483.95 860.30,479.91"/>
    </edge>
    <edge id="D2-D1" from="D2" to="D1" priority="1">
        <lane id="D2-D1_0" index="0" speed="11.11" length="232.28" shape="1151.54,472.03 1154.83,239.78"/>
    </edge>
    <edge id="D2-D3" from="D2" to="D3" priority="1">
        <lane id="D2-D3_0" index="0" speed="11.11" length="232.39" shape="1154.44,492.87 1151.14,725.23"/>
    </edge>
    <edge id="D2-E2" from="D2" to="E2" priority="2">
        <lane id="D2-E2_0" index="0" speed="13.89" length="242.72" shape="1160.26,477.75 1402.95,481.20"/>
        <lane id="D2-E2_1" index="1" speed="13.89" length="242.72" shape="1160.21,480.95 1402.90,484.40"/>
    </edge>
    <edge id="D3-C3" from="D3" to="C3" priority="1">
        <lane id="D3-C3_0" index="0" speed="11.11" length="285.48" shape="1142.22,733.91 856.77,729.87"/>
    </edge>
    <edge id="D3-D2" from="D3" to="D2" priority="1">
        <lane id="D3-D2_0" index="0" speed="11.11" length="232.39" shape="1147.94,725.19 1151.24,492.83"/>
    </edge>
    <edge id="D3-DN" from="D3" to="DN" priority="1">
        <lane id="D3-DN_0" index="0" speed="11.11" length="212.75" shape="1150.94,739.63 1147.92,952.36"/>
    </edge>
    <edge id="D3-E3" from="D3" to="E3" priority="1">
        <lane id="D3-E3_0" index="0" speed="11.11" length="242.71" shape="1156.66,730.91 1399.34,734.37"/>
    </edge>
    <edge id="DN-D3" from="DN" to="D3" priority="1">
        <lane id="DN-D3_0" index="0" speed="11.11" length="212.75" shape="1144.72,952.32 1147.74,739.59"/>
    </edge>
    <edge id="DS-D1" from="DS" to="D1" priority="1">
        <lane id="DS-D1_0" index="0" speed="11.11" length="212.74" shape="1161.25,12.70 1158.23,225.42"/>
    </edge>
    <edge id="E1-D1" from="E1" to="D1" priority="1">
        <lane id="E1-D1_0" index="0" speed="11.11" length="242.74" shape="1406.42,237.75 1163.71,234.30"/>
    </edge>
    <edge id="E2-D2" from="E2" to="D2" priority="2">
        <lane id="E2-D2_0" index="0" speed="13.89" length="242.72" shape="1402.81,490.80 1160.12,487.35"/>
        <lane id="E2-D2_1" index="1" speed="13.89" length="242.72" shape="1402.86,487.60 1160.17,484.15"/>
    </edge>
    <edge id="E3-D3" from="E3" to="D3" priority="1">
        <lane id="E3-D3_0" index="0" speed="11.11" length="242.71" shape="1399.30,737.57 1156.62,734.11"/>
    </edge>
    <edge id="W1-A1" from="W1" to="A1" priority="1">
        <lane id="W1-A1_0" index="0" speed="11.11" length="242.72" shape="6.99,214.84 249.69,218.23"/>
    </edge>
    <edge id="W2-A2" from="W2" to="A2" priority="2">
        <lane id="W2-A2_0" index="0" speed="13.89" length="242.71" shape="3.56,461.49 246.25,464.88"/>
        <lane id="W2-A2_1" index="1" speed="13.89" length="242.71" shape="3.51,464.69 246.20,468.08"/>
    </edge>
    <edge id="W3-A3" from="W3" to="A3" priority="1">
        <lane id="W3-A3_0" index="0" speed="11.11" length="242.70" shape="0.02,714.65 242.70,718.04"/>
    </edge>

    <tlLogic id="A1" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>
    <tlLogic id="A2" type="static" programID="0" offset="0">
        <phase duration="33" state="GGGgrrrGGGgrrr"/>
        <phase duration="3"  state="yyyyrrryyyyrrr"/>
        <phase duration="33" state="rrrrGGgrrrrGGg"/>
        <phase duration="3"  state="rrrryyyrrrryyy"/>
    </tlLogic>
    <tlLogic id="A3" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>
    <tlLogic id="B1" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGGgrrrGGGg"/>
        <phase duration="3"  state="rrryyyyrrryyyy"/>
        <phase duration="33" state="GGgrrrrGGgrrrr"/>
        <phase duration="3"  state="yyyrrrryyyrrrr"/>
    </tlLogic>
    <tlLogic id="B2" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrrGGGgrrrrGGGg"/>
        <phase duration="3"  state="rrrryyyyrrrryyyy"/>
        <phase duration="33" state="GGGgrrrrGGGgrrrr"/>
        <phase duration="3"  state="yyyyrrrryyyyrrrr"/>
    </tlLogic>
    <tlLogic id="B3" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGGgrrrGGGg"/>
        <phase duration="3"  state="rrryyyyrrryyyy"/>
        <phase duration="33" state="GGgrrrrGGgrrrr"/>
        <phase duration="3"  state="yyyrrrryyyrrrr"/>
    </tlLogic>
    <tlLogic id="C1" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>
    <tlLogic id="C2" type="static" programID="0" offset="0">
        <phase duration="33" state="GGGgrrrGGGgrrr"/>
        <phase duration="3"  state="yyyyrrryyyyrrr"/>
        <phase duration="33" state="rrrrGGgrrrrGGg"/>
        <phase duration="3"  state="rrrryyyrrrryyy"/>
    </tlLogic>
    <tlLogic id="C3" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>
    <tlLogic id="D1" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>
    <tlLogic id="D2" type="static" programID="0" offset="0">
        <phase duration="33" state="GGGgrrrGGGgrrr"/>
        <phase duration="3"  state="yyyyrrryyyyrrr"/>
        <phase duration="33" state="rrrrGGgrrrrGGg"/>
        <phase duration="3"  state="rrrryyyrrrryyy"/>
    </tlLogic>
    <tlLogic id="D3" type="static" programID="0" offset="0">
        <phase duration="33" state="rrrGGgrrrGGg"/>
        <phase duration="3"  state="rrryyyrrryyy"/>
        <phase duration="33" state="GGgrrrGGgrrr"/>
        <phase duration="3"  state="yyyrrryyyrrr"/>
    </tlLogic>

    <junction id="A1" type="traffic_light" x="256.87" y="219.93" incLanes="B1-A1_0 AS-A1_0 W1-A1_0 A2-A1_0" intLanes=":A1_0_0 :A1_1_0 :A1_12_0 :A1_3_0 :A1_4_0 :A1_13_0 :A1_6_0 :A1_7_0 :A1_14_0 :A1_9_0 :A1_10_0 :A1_15_0" shape="264.02,223.23 264.11,216.83 261.90,216.36 261.13,215.79 260.58,215.00 260.26,214.00 260.17,212.78 253.77,212.69 253.30,214.90 252.73,215.67 251.94,216.22 250.94,216.54 249.72,216.63 249.63,223.03 251.84,223.50 252.61,224.07 253.16,224.86 253.48,225.86 253.57,227.08 259.97,227.17 260.44,224.96 261.01,224.19 261.80,223.64 262.80,223.32">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110111110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="011100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110011" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100111100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="A2" type="traffic_light" x="253.38" y="469.78" incLanes="B2-A2_0 B2-A2_1 A1-A2_0 W2-A2_0 W2-A2_1 A3-A2_0" intLanes=":A2_0_0 :A2_1_0 :A2_1_1 :A2_14_0 :A2_4_0 :A2_5_0 :A2_15_0 :A2_7_0 :A2_8_0 :A2_8_1 :A2_16_0 :A2_11_0 :A2_12_0 :A2_17_0" shape="260.49,476.28 260.67,463.48 258.45,463.01 257.68,462.44 257.14,461.65 256.82,460.65 256.72,459.43 250.33,459.34 249.85,461.55 249.28,462.32 248.50,462.87 247.49,463.19 246.27,463.28 246.09,476.08 248.31,476.55 249.08,477.12 249.62,477.91 249.94,478.91 250.03,480.13 256.43,480.22 256.91,478.01 257.48,477.24 258.26,476.69 259.27,476.37">
        <request index="0"  response="00000000000000" foes="00010000100000" cont="0"/>
        <request index="1"  response="10000000000000" foes="11110001100000" cont="0"/>
        <request index="2"  response="10000001000000" foes="11110001100000" cont="0"/>
        <request index="3"  response="10001111000000" foes="11001111100000" cont="1"/>
        <request index="4"  response="00001100000000" foes="00001100000000" cont="0"/>
        <request index="5"  response="00011100001111" foes="10011100001111" cont="0"/>
        <request index="6"  response="01011100001110" foes="01011100001110" cont="1"/>
        <request index="7"  response="00000000000000" foes="01000000001000" cont="0"/>
        <request index="8"  response="00000001000000" foes="11000001111000" cont="0"/>
        <request index="9"  response="10000001000000" foes="11000001111000" cont="0"/>
        <request index="10" response="10000001000111" foes="11000001100111" cont="1"/>
        <request index="11" response="00000000000110" foes="00000000000110" cont="0"/>
        <request index="12" response="00011110001110" foes="00011111001110" cont="0"/>
        <request index="13" response="00011100101110" foes="00011100101110" cont="1"/>
    </junction>
    <junction id="A3" type="traffic_light" x="249.88" y="719.74" incLanes="B3-A3_0 A2-A3_0 W3-A3_0 AN-A3_0" intLanes=":A3_0_0 :A3_1_0 :A3_12_0 :A3_3_0 :A3_4_0 :A3_13_0 :A3_6_0 :A3_7_0 :A3_14_0 :A3_9_0 :A3_10_0 :A3_15_0" shape="257.03,723.04 257.12,716.64 254.91,716.17 254.14,715.60 253.59,714.81 253.27,713.81 253.18,712.59 246.78,712.50 246.31,714.71 245.74,715.48 244.95,716.03 243.95,716.35 242.73,716.44 242.64,722.84 244.85,723.31 245.62,723.88 246.17,724.67 246.49,725.67 246.58,726.89 252.98,726.98 253.45,724.77 254.02,724.00 254.81,723.45 255.81,723.13">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110111110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="111100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110011" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100011100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="AN" type="dead_end" x="246.80" y="939.67" incLanes="A3-AN_0" intLanes="" shape="246.80,939.67 250.00,939.71 246.80,939.67"/>
    <junction id="AS" type="dead_end" x="259.95" y="0.00" incLanes="A1-AS_0" intLanes="" shape="259.95,0.00 256.75,-0.04 259.95,0.00"/>
    <junction id="B1" type="traffic_light" x="556.76" y="224.13" incLanes="C1-B1_0 BS-B1_0 BS-B1_1 A1-B1_0 B2-B1_0 B2-B1_1" intLanes=":B1_0_0 :B1_1_0 :B1_14_0 :B1_3_0 :B1_4_0 :B1_4_1 :B1_15_0 :B1_7_0 :B1_8_0 :B1_16_0 :B1_10_0 :B1_11_0 :B1_11_1 :B1_17_0" shape="567.11,227.48 567.20,221.08 564.99,220.60 564.22,220.03 563.67,219.25 563.35,218.24 563.26,217.02 550.46,216.84 549.99,219.06 549.42,219.83 548.63,220.37 547.63,220.69 546.41,220.78 546.32,227.18 548.53,227.66 549.30,228.23 549.85,229.01 550.17,230.02 550.26,231.24 563.06,231.42 563.53,229.20 564.10,228.43 564.89,227.89 565.89,227.57">
        <request index="0"  response="00000000110000" foes="00000000110000" cont="0"/>
        <request index="1"  response="11110001110000" foes="11111001110000" cont="0"/>
        <request index="2"  response="11100101110000" foes="11100101110000" cont="1"/>
        <request index="3"  response="00000000000000" foes="10000100000000" cont="0"/>
        <request index="4"  response="00000000000100" foes="10001100000111" cont="0"/>
        <request index="5"  response="00001000000100" foes="10001100000111" cont="0"/>
        <request index="6"  response="01111000000100" foes="01111100000110" cont="1"/>
        <request index="7"  response="01100000000000" foes="01100000000000" cont="0"/>
        <request index="8"  response="11100001111000" foes="11100001111100" cont="0"/>
        <request index="9"  response="11100001110010" foes="11100001110010" cont="1"/>
        <request index="10" response="00000000000000" foes="00000001000010" cont="0"/>
        <request index="11" response="00001000000000" foes="00001111000110" cont="0"/>
        <request index="12" response="00001000000100" foes="00001111000110" cont="0"/>
        <request index="13" response="00001000111100" foes="00001100111110" cont="1"/>
    </junction>
    <junction id="B2" type="traffic_light" x="553.25" y="473.98" incLanes="C2-B2_0 C2-B2_1 B1-B2_0 B1-B2_1 A2-B2_0 A2-B2_1 B3-B2_0 B3-B2_1" intLanes=":B2_0_0 :B2_1_0 :B2_1_1 :B2_16_0 :B2_4_0 :B2_5_0 :B2_5_1 :B2_17_0 :B2_8_0 :B2_9_0 :B2_9_1 :B2_18_0 :B2_12_0 :B2_13_0 :B2_13_1 :B2_19_0" shape="563.56,480.53 563.74,467.73 561.52,467.25 560.75,466.69 560.21,465.90 559.89,464.89 559.80,463.67 547.00,463.49 546.52,465.71 545.95,466.48 545.17,467.02 544.16,467.34 542.94,467.43 542.76,480.23 544.98,480.71 545.75,481.28 546.29,482.06 546.61,483.07 546.70,484.29 559.50,484.47 559.98,482.25 560.55,481.48 561.33,480.94 562.34,480.62">
        <request index="0"  response="0000000001100000" foes="0000000001100000" cont="0"/>
        <request index="1"  response="1111000011100000" foes="1111100011100000" cont="0"/>
        <request index="2"  response="1111000011100000" foes="1111100011100000" cont="0"/>
        <request index="3"  response="1110011011100000" foes="1110011011100000" cont="1"/>
        <request index="4"  response="0000000000000000" foes="0000011000000000" cont="0"/>
        <request index="5"  response="0000000000001000" foes="1000111000001111" cont="0"/>
        <request index="6"  response="0000100000001000" foes="1000111000001111" cont="0"/>
        <request index="7"  response="0110100000001000" foes="0110111000001110" cont="1"/>
        <request index="8"  response="0110000000000000" foes="0110000000000000" cont="0"/>
        <request index="9"  response="1110000011110000" foes="1110000011111000" cont="0"/>
        <request index="10" response="1110000011110000" foes="1110000011111000" cont="0"/>
        <request index="11" response="1110000011100110" foes="1110000011100110" cont="1"/>
        <request index="12" response="0000000000000000" foes="0000000000000110" cont="0"/>
        <request index="13" response="0000100000000000" foes="0000111110001110" cont="0"/>
        <request index="14" response="0000100000001000" foes="0000111110001110" cont="0"/>
        <request index="15" response="0000100001101000" foes="0000111001101110" cont="1"/>
    </junction>
    <junction id="B3" type="traffic_light" x="549.73" y="723.95" incLanes="C3-B3_0 B2-B3_0 B2-B3_1 A3-B3_0 BN-B3_0 BN-B3_1" intLanes=":B3_0_0 :B3_1_0 :B3_14_0 :B3_3_0 :B3_4_0 :B3_4_1 :B3_15_0 :B3_7_0 :B3_8_0 :B3_16_0 :B3_10_0 :B3_11_0 :B3_11_1 :B3_17_0" shape="560.08,727.30 560.17,720.90 557.96,720.42 557.19,719.85 556.64,719.07 556.32,718.06 556.23,716.84 543.43,716.66 542.96,718.88 542.39,719.65 541.60,720.19 540.60,720.51 539.38,720.60 539.29,727.00 541.50,727.48 542.27,728.05 542.82,728.83 543.14,729.84 543.23,731.06 556.03,731.24 556.50,729.02 557.07,728.25 557.86,727.71 558.86,727.39">
        <request index="0"  response="00000000110000" foes="00000000110000" cont="0"/>
        <request index="1"  response="11110001110000" foes="11111001110000" cont="0"/>
        <request index="2"  response="11100101110000" foes="11100101110000" cont="1"/>
        <request index="3"  response="00000000000000" foes="10000100000000" cont="0"/>
        <request index="4"  response="00000000000100" foes="10001100000111" cont="0"/>
        <request index="5"  response="00001000000100" foes="10001100000111" cont="0"/>
        <request index="6"  response="01111000000100" foes="01111100000110" cont="1"/>
        <request index="7"  response="01100000000000" foes="01100000000000" cont="0"/>
        <request index="8"  response="11100001111000" foes="11100001111100" cont="0"/>
        <request index="9"  response="11100001110010" foes="11100001110010" cont="1"/>
        <request index="10" response="00000000000000" foes="00000001000010" cont="0"/>
        <request index="11" response="00001000000000" foes="00001111000110" cont="0"/>
        <request index="12" response="00001000000100" foes="00001111000110" cont="0"/>
        <request index="13" response="00001000111100" foes="00001100111110" cont="1"/>
    </junction>
    <junction id="BN" type="dead_end" x="546.64" y="943.87" incLanes="B3-BN_0 B3-BN_1" intLanes="" shape="546.64,943.87 553.04,943.96 546.64,943.87"/>
    <junction id="BS" type="dead_end" x="559.85" y="4.21" incLanes="B1-BS_0 B1-BS_1" intLanes="" shape="559.85,4.21 553.45,4.12 559.85,4.21"/>
    <junction id="C1" type="traffic_light" x="856.65" y="228.36" incLanes="D1-C1_0 CS-C1_0 B1-C1_0 C2-C1_0" intLanes=":C1_0_0 :C1_1_0 :C1_12_0 :C1_3_0 :C1_4_0 :C1_13_0 :C1_6_0 :C1_7_0 :C1_14_0 :C1_9_0 :C1_10_0 :C1_15_0" shape="863.80,231.66 863.89,225.26 861.68,224.79 860.91,224.22 860.36,223.43 860.05,222.43 859.95,221.21 853.55,221.12 853.08,223.33 852.51,224.10 851.72,224.65 850.72,224.96 849.50,225.06 849.41,231.46 851.62,231.93 852.39,232.50 852.94,233.29 853.25,234.29 853.35,235.51 859.75,235.60 860.22,233.39 860.79,232.62 861.58,232.07 862.58,231.76">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110011110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="011100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100111100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="C2" type="traffic_light" x="853.12" y="478.21" incLanes="D2-C2_0 D2-C2_1 C1-C2_0 B2-C2_0 B2-C2_1 C3-C2_0" intLanes=":C2_0_0 :C2_1_0 :C2_1_1 :C2_14_0 :C2_4_0 :C2_5_0 :C2_15_0 :C2_7_0 :C2_8_0 :C2_8_1 :C2_16_0 :C2_11_0 :C2_12_0 :C2_17_0" shape="860.23,484.71 860.41,471.91 858.19,471.44 857.42,470.87 856.88,470.08 856.56,469.08 856.47,467.86 850.07,467.77 849.59,469.98 849.02,470.75 848.24,471.30 847.23,471.62 846.01,471.71 845.83,484.51 848.05,484.98 848.82,485.55 849.36,486.34 849.68,487.34 849.77,488.56 856.17,488.65 856.65,486.44 857.22,485.67 858.00,485.12 859.01,484.80">
        <request index="0"  response="00000000000000" foes="00010000100000" cont="0"/>
        <request index="1"  response="10000000000000" foes="11110001100000" cont="0"/>
        <request index="2"  response="10000001000000" foes="11110001100000" cont="0"/>
        <request index="3"  response="10001111000000" foes="11001111100000" cont="1"/>
        <request index="4"  response="00001100000000" foes="00001100000000" cont="0"/>
        <request index="5"  response="00011100001111" foes="10011100001111" cont="0"/>
        <request index="6"  response="01011100001110" foes="01011100001110" cont="1"/>
        <request index="7"  response="00000000000000" foes="01000000001000" cont="0"/>
        <request index="8"  response="00000001000000" foes="11000001111000" cont="0"/>
        <request index="9"  response="10000001000000" foes="11000001111000" cont="0"/>
        <request index="10" response="10000001000111" foes="11000001100111" cont="1"/>
        <request index="11" response="00000000000110" foes="00000000000110" cont="0"/>
        <request index="12" response="00011110001110" foes="00011111001110" cont="0"/>
        <request index="13" response="00011100101110" foes="00011100101110" cont="1"/>
    </junction>
    <junction id="C3" type="traffic_light" x="849.59" y="728.17" incLanes="D3-C3_0 C2-C3_0 B3-C3_0 CN-C3_0" intLanes=":C3_0_0 :C3_1_0 :C3_12_0 :C3_3_0 :C3_4_0 :C3_13_0 :C3_6_0 :C3_7_0 :C3_14_0 :C3_9_0 :C3_10_0 :C3_15_0" shape="856.74,731.47 856.83,725.07 854.62,724.60 853.85,724.03 853.30,723.24 852.99,722.24 852.89,721.02 846.49,720.93 846.02,723.14 845.45,723.91 844.66,724.46 843.66,724.78 842.44,724.87 842.35,731.27 844.56,731.74 845.33,732.31 845.88,733.10 846.19,734.10 846.29,735.32 852.69,735.41 853.16,733.20 853.73,732.43 854.52,731.88 855.52,731.57">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110011110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="111100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100011100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="CN" type="dead_end" x="846.48" y="948.10" incLanes="C3-CN_0" intLanes="" shape="846.48,948.10 849.68,948.15 846.48,948.10"/>
    <junction id="CS" type="dead_end" x="859.75" y="8.43" incLanes="C1-CS_0" intLanes="" shape="859.75,8.43 856.55,8.38 859.75,8.43"/>
    <junction id="D1" type="traffic_light" x="1156.53" y="232.60" incLanes="E1-D1_0 DS-D1_0 C1-D1_0 D2-D1_0" intLanes=":D1_0_0 :D1_1_0 :D1_12_0 :D1_3_0 :D1_4_0 :D1_13_0 :D1_6_0 :D1_7_0 :D1_14_0 :D1_9_0 :D1_10_0 :D1_15_0" shape="1163.68,235.90 1163.77,229.50 1161.56,229.03 1160.79,228.46 1160.24,227.67 1159.93,226.67 1159.83,225.45 1153.43,225.36 1152.96,227.57 1152.39,228.34 1151.60,228.89 1150.60,229.20 1149.38,229.30 1149.29,235.70 1151.50,236.17 1152.27,236.74 1152.82,237.53 1153.13,238.53 1153.23,239.75 1159.63,239.84 1160.10,237.63 1160.67,236.86 1161.46,236.31 1162.46,236.00">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110011110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="011100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100111100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="D2" type="traffic_light" x="1152.99" y="482.45" incLanes="E2-D2_0 E2-D2_1 D1-D2_0 C2-D2_0 C2-D2_1 D3-D2_0" intLanes=":D2_0_0 :D2_1_0 :D2_1_1 :D2_14_0 :D2_4_0 :D2_5_0 :D2_15_0 :D2_7_0 :D2_8_0 :D2_8_1 :D2_16_0 :D2_11_0 :D2_12_0 :D2_17_0" shape="1160.10,488.95 1160.28,476.15 1158.06,475.68 1157.29,475.11 1156.75,474.32 1156.43,473.32 1156.34,472.10 1149.94,472.01 1149.46,474.22 1148.90,474.99 1148.11,475.54 1147.10,475.86 1145.88,475.95 1145.70,488.75 1147.92,489.22 1148.69,489.79 1149.23,490.58 1149.55,491.58 1149.64,492.80 1156.04,492.89 1156.52,490.68 1157.08,489.91 1157.87,489.36 1158.87,489.05">
        <request index="0"  response="00000000000000" foes="00010000100000" cont="0"/>
        <request index="1"  response="10000000000000" foes="11110001100000" cont="0"/>
        <request index="2"  response="10000001000000" foes="11110001100000" cont="0"/>
        <request index="3"  response="10001111000000" foes="11001111100000" cont="1"/>
        <request index="4"  response="00001100000000" foes="00001100000000" cont="0"/>
        <request index="5"  response="00011100001111" foes="10011100001111" cont="0"/>
        <request index="6"  response="01011100001110" foes="01011100001110" cont="1"/>
        <request index="7"  response="00000000000000" foes="01000000001000" cont="0"/>
        <request index="8"  response="00000001000000" foes="11000001111000" cont="0"/>
        <request index="9"  response="10000001000000" foes="11000001111000" cont="0"/>
        <request index="10" response="10000001000111" foes="11000001100111" cont="1"/>
        <request index="11" response="00000000000110" foes="00000000000110" cont="0"/>
        <request index="12" response="00011110001110" foes="00011111001110" cont="0"/>
        <request index="13" response="00011100101110" foes="00011100101110" cont="1"/>
    </junction>
    <junction id="D3" type="traffic_light" x="1149.44" y="732.41" incLanes="E3-D3_0 D2-D3_0 C3-D3_0 DN-D3_0" intLanes=":D3_0_0 :D3_1_0 :D3_12_0 :D3_3_0 :D3_4_0 :D3_13_0 :D3_6_0 :D3_7_0 :D3_14_0 :D3_9_0 :D3_10_0 :D3_15_0" shape="1156.59,735.71 1156.69,729.31 1154.47,728.84 1153.70,728.27 1153.15,727.48 1152.84,726.48 1152.74,725.26 1146.34,725.17 1145.87,727.38 1145.30,728.15 1144.51,728.70 1143.51,729.01 1142.29,729.11 1142.20,735.51 1144.41,735.98 1145.18,736.55 1145.73,737.34 1146.04,738.34 1146.14,739.56 1152.54,739.65 1153.01,737.44 1153.58,736.67 1154.37,736.12 1155.37,735.81">
        <request index="0"  response="000000010000" foes="000100010000" cont="0"/>
        <request index="1"  response="111000110000" foes="111100110000" cont="0"/>
        <request index="2"  response="110011110000" foes="110111110000" cont="1"/>
        <request index="3"  response="000000000000" foes="100010000000" cont="0"/>
        <request index="4"  response="000100000100" foes="100110000111" cont="0"/>
        <request index="5"  response="111100000100" foes="111110000110" cont="1"/>
        <request index="6"  response="010000000000" foes="010000000100" cont="0"/>
        <request index="7"  response="110000111000" foes="110000111100" cont="0"/>
        <request index="8"  response="110000110111" foes="110000110111" cont="1"/>
        <request index="9"  response="000000000000" foes="000000100010" cont="0"/>
        <request index="10" response="000100000100" foes="000111100110" cont="0"/>
        <request index="11" response="000100011100" foes="000110111110" cont="1"/>
    </junction>
    <junction id="DN" type="dead_end" x="1146.32" y="952.34" incLanes="D3-DN_0" intLanes="" shape="1146.32,952.34 1149.52,952.39 1146.32,952.34"/>
    <junction id="DS" type="dead_end" x="1159.65" y="12.68" incLanes="D1-DS_0" intLanes="" shape="1159.65,12.68 1156.45,12.63 1159.65,12.68"/>
    <junction id="E1" type="dead_end" x="1406.44" y="236.15" incLanes="D1-E1_0" intLanes="" shape="1406.44,236.15 1406.49,232.95 1406.44,236.15"/>
    <junction id="E2" type="dead_end" x="1402.88" y="486.00" incLanes="D2-E2_0 D2-E2_1" intLanes="" shape="1402.88,486.00 1402.97,479.60 1402.88,486.00"/>
    <junction id="E3" type="dead_end" x="1399.32" y="735.97" incLanes="D3-E3_0" intLanes="" shape="1399.32,735.97 1399.37,732.77 1399.32,735.97"/>
    <junction id="W1" type="dead_end" x="6.97" y="216.44" incLanes="A1-W1_0" intLanes="" shape="6.97,216.44 6.93,219.64 6.97,216.44"/>
    <junction id="W2" type="dead_end" x="3.49" y="466.29" incLanes="A2-W2_0 A2-W2_1" intLanes="" shape="3.49,466.29 3.40,472.69 3.49,466.29"/>
    <junction id="W3" type="dead_end" x="0.00" y="716.25" incLanes="A3-W3_0" intLanes="" shape="0.00,716.25 -0.04,719.45 0.00,716.25"/>

    <junction id=":A1_12_0" type="internal" x="260.05" y="220.93" incLanes=":A1_2_0 W1-A1_0" intLanes=":A1_4_0 :A1_5_0 :A1_6_0 :A1_7_0 :A1_10_0 :A1_11_0"/>
    <junction id=":A1_13_0" type="internal" x="257.87" y="216.75" incLanes=":A1_5_0 A2-A1_0" intLanes=":A1_1_0 :A1_2_0 :A1_7_0 :A1_8_0 :A1_9_0 :A1_10_0"/>
    <junction id=":A1_14_0" type="internal" x="253.69" y="218.93" incLanes=":A1_8_0 B1-A1_0" intLanes=":A1_0_0 :A1_1_0 :A1_4_0 :A1_5_0 :A1_10_0 :A1_11_0"/>
    <junction id=":A1_15_0" type="internal" x="255.87" y="223.11" incLanes=":A1_11_0 AS-A1_0" intLanes=":A1_1_0 :A1_2_0 :A1_3_0 :A1_4_0 :A1_7_0 :A1_8_0"/>
    <junction id=":A2_14_0" type="internal" x="256.92" y="470.72" incLanes=":A2_3_0 W2-A2_0 W2-A2_1" intLanes=":A2_5_0 :A2_6_0 :A2_7_0 :A2_8_0 :A2_8_1 :A2_12_0 :A2_13_0"/>
    <junction id=":A2_15_0" type="internal" x="254.39" y="464.90" incLanes=":A2_6_0 A3-A2_0" intLanes=":A2_1_0 :A2_1_1 :A2_3_0 :A2_8_0 :A2_8_1 :A2_10_0 :A2_11_0 :A2_12_0"/>
    <junction id=":A2_16_0" type="internal" x="249.84" y="468.84" incLanes=":A2_10_0 B2-A2_0 B2-A2_1" intLanes=":A2_0_0 :A2_1_0 :A2_1_1 :A2_5_0 :A2_6_0 :A2_12_0 :A2_13_0"/>
    <junction id=":A2_17_0" type="internal" x="252.37" y="474.66" incLanes=":A2_13_0 A1-A2_0" intLanes=":A2_1_0 :A2_1_1 :A2_3_0 :A2_4_0 :A2_5_0 :A2_8_0 :A2_8_1 :A2_10_0"/>
    <junction id=":A3_12_0" type="internal" x="253.06" y="720.74" incLanes=":A3_2_0 W3-A3_0" intLanes=":A3_4_0 :A3_5_0 :A3_6_0 :A3_7_0 :A3_10_0 :A3_11_0"/>
    <junction id=":A3_13_0" type="internal" x="250.88" y="716.56" incLanes=":A3_5_0 AN-A3_0" intLanes=":A3_1_0 :A3_2_0 :A3_7_0 :A3_8_0 :A3_9_0 :A3_10_0"/>
    <junction id=":A3_14_0" type="internal" x="246.70" y="718.74" incLanes=":A3_8_0 B3-A3_0" intLanes=":A3_0_0 :A3_1_0 :A3_4_0 :A3_5_0 :A3_10_0 :A3_11_0"/>
    <junction id=":A3_15_0" type="internal" x="248.88" y="722.92" incLanes=":A3_11_0 A2-A3_0" intLanes=":A3_1_0 :A3_2_0 :A3_3_0 :A3_4_0 :A3_7_0 :A3_8_0"/>
    <junction id=":B1_14_0" type="internal" x="561.64" y="225.14" incLanes=":B1_2_0 A1-B1_0" intLanes=":B1_4_0 :B1_4_1 :B1_6_0 :B1_7_0 :B1_8_0 :B1_11_0 :B1_11_1 :B1_13_0"/>
    <junction id=":B1_15_0" type="internal" x="557.70" y="220.59" incLanes=":B1_6_0 B2-B1_0 B2-B1_1" intLanes=":B1_1_0 :B1_2_0 :B1_8_0 :B1_9_0 :B1_10_0 :B1_11_0 :B1_11_1"/>
    <junction id=":B1_16_0" type="internal" x="551.88" y="223.12" incLanes=":B1_9_0 C1-B1_0" intLanes=":B1_0_0 :B1_1_0 :B1_4_0 :B1_4_1 :B1_6_0 :B1_11_0 :B1_11_1 :B1_13_0"/>
    <junction id=":B1_17_0" type="internal" x="555.82" y="227.67" incLanes=":B1_13_0 BS-B1_0 BS-B1_1" intLanes=":B1_1_0 :B1_2_0 :B1_3_0 :B1_4_0 :B1_4_1 :B1_8_0 :B1_9_0"/>
    <junction id=":B2_16_0" type="internal" x="558.68" y="474.95" incLanes=":B2_3_0 A2-B2_0 A2-B2_1" intLanes=":B2_5_0 :B2_5_1 :B2_7_0 :B2_8_0 :B2_9_0 :B2_9_1 :B2_13_0 :B2_13_1 :B2_15_0"/>
    <junction id=":B2_17_0" type="internal" x="554.22" y="468.56" incLanes=":B2_7_0 B3-B2_0 B3-B2_1" intLanes=":B2_1_0 :B2_1_1 :B2_3_0 :B2_9_0 :B2_9_1 :B2_11_0 :B2_12_0 :B2_13_0 :B2_13_1"/>
    <junction id=":B2_18_0" type="internal" x="547.83" y="473.01" incLanes=":B2_11_0 C2-B2_0 C2-B2_1" intLanes=":B2_0_0 :B2_1_0 :B2_1_1 :B2_5_0 :B2_5_1 :B2_7_0 :B2_13_0 :B2_13_1 :B2_15_0"/>
    <junction id=":B2_19_0" type="internal" x="552.28" y="479.40" incLanes=":B2_15_0 B1-B2_0 B1-B2_1" intLanes=":B2_1_0 :B2_1_1 :B2_3_0 :B2_4_0 :B2_5_0 :B2_5_1 :B2_9_0 :B2_9_1 :B2_11_0"/>
    <junction id=":B3_14_0" type="internal" x="554.61" y="724.96" incLanes=":B3_2_0 A3-B3_0" intLanes=":B3_4_0 :B3_4_1 :B3_6_0 :B3_7_0 :B3_8_0 :B3_11_0 :B3_11_1 :B3_13_0"/>
    <junction id=":B3_15_0" type="internal" x="550.67" y="720.41" incLanes=":B3_6_0 BN-B3_0 BN-B3_1" intLanes=":B3_1_0 :B3_2_0 :B3_8_0 :B3_9_0 :B3_10_0 :B3_11_0 :B3_11_1"/>
    <junction id=":B3_16_0" type="internal" x="544.85" y="722.94" incLanes=":B3_9_0 C3-B3_0" intLanes=":B3_0_0 :B3_1_0 :B3_4_0 :B3_4_1 :B3_6_0 :B3_11_0 :B3_11_1 :B3_13_0"/>
    <junction id=":B3_17_0" type="internal" x="548.79" y="727.49" incLanes=":B3_13_0 B2-B3_0 B2-B3_1" intLanes=":B3_1_0 :B3_2_0 :B3_3_0 :B3_4_0 :B3_4_1 :B3_8_0 :B3_9_0"/>
    <junction id=":C1_12_0" type="internal" x="859.83" y="229.36" incLanes=":C1_2_0 B1-C1_0" intLanes=":C1_4_0 :C1_5_0 :C1_6_0 :C1_7_0 :C1_10_0 :C1_11_0"/>
    <junction id=":C1_13_0" type="internal" x="857.65" y="225.18" incLanes=":C1_5_0 C2-C1_0" intLanes=":C1_1_0 :C1_2_0 :C1_7_0 :C1_8_0 :C1_9_0 :C1_10_0"/>
    <junction id=":C1_14_0" type="internal" x="853.47" y="227.36" incLanes=":C1_8_0 D1-C1_0" intLanes=":C1_0_0 :C1_1_0 :C1_4_0 :C1_5_0 :C1_10_0 :C1_11_0"/>
    <junction id=":C1_15_0" type="internal" x="855.65" y="231.54" incLanes=":C1_11_0 CS-C1_0" intLanes=":C1_1_0 :C1_2_0 :C1_3_0 :C1_4_0 :C1_7_0 :C1_8_0"/>
    <junction id=":C2_14_0" type="internal" x="856.66" y="479.15" incLanes=":C2_3_0 B2-C2_0 B2-C2_1" intLanes=":C2_5_0 :C2_6_0 :C2_7_0 :C2_8_0 :C2_8_1 :C2_12_0 :C2_13_0"/>
    <junction id=":C2_15_0" type="internal" x="854.13" y="473.33" incLanes=":C2_6_0 C3-C2_0" intLanes=":C2_1_0 :C2_1_1 :C2_3_0 :C2_8_0 :C2_8_1 :C2_10_0 :C2_11_0 :C2_12_0"/>
    <junction id=":C2_16_0" type="internal" x="849.58" y="477.27" incLanes=":C2_10_0 D2-C2_0 D2-C2_1" intLanes=":C2_0_0 :C2_1_0 :C2_1_1 :C2_5_0 :C2_6_0 :C2_12_0 :C2_13_0"/>
    <junction id=":C2_17_0" type="internal" x="852.11" y="483.09" incLanes=":C2_13_0 C1-C2_0" intLanes=":C2_1_0 :C2_1_1 :C2_3_0 :C2_4_0 :C2_5_0 :C2_8_0 :C2_8_1 :C2_10_0"/>
    <junction id=":C3_12_0" type="internal" x="852.77" y="729.17" incLanes=":C3_2_0 B3-C3_0" intLanes=":C3_4_0 :C3_5_0 :C3_6_0 :C3_7_0 :C3_10_0 :C3_11_0"/>
    <junction id=":C3_13_0" type="internal" x="850.59" y="724.99" incLanes=":C3_5_0 CN-C3_0" intLanes=":C3_1_0 :C3_2_0 :C3_7_0 :C3_8_0 :C3_9_0 :C3_10_0"/>
    <junction id=":C3_14_0" type="internal" x="846.41" y="727.17" incLanes=":C3_8_0 D3-C3_0" intLanes=":C3_0_0 :C3_1_0 :C3_4_0 :C3_5_0 :C3_10_0 :C3_11_0"/>
    <junction id=":C3_15_0" type="internal" x="848.59" y="731.35" incLanes=":C3_11_0 C2-C3_0" intLanes=":C3_1_0 :C3_2_0 :C3_3_0 :C3_4_0 :C3_7_0 :C3_8_0"/>
    <junction id=":D1_12_0" type="internal" x="1159.71" y="233.60" incLanes=":D1_2_0 C1-D1_0" intLanes=":D1_4_0 :D1_5_0 :D1_6_0 :D1_7_0 :D1_10_0 :D1_11_0"/>
    <junction id=":D1_13_0" type="internal" x="1157.53" y="229.42" incLanes=":D1_5_0 D2-D1_0" intLanes=":D1_1_0 :D1_2_0 :D1_7_0 :D1_8_0 :D1_9_0 :D1_10_0"/>
    <junction id=":D1_14_0" type="internal" x="1153.35" y="231.60" incLanes=":D1_8_0 E1-D1_0" intLanes=":D1_0_0 :D1_1_0 :D1_4_0 :D1_5_0 :D1_10_0 :D1_11_0"/>
    <junction id=":D1_15_0" type="internal" x="1155.53" y="235.78" incLanes=":D1_11_0 DS-D1_0" intLanes=":D1_1_0 :D1_2_0 :D1_3_0 :D1_4_0 :D1_7_0 :D1_8_0"/>
    <junction id=":D2_14_0" type="internal" x="1156.53" y="483.39" incLanes=":D2_3_0 C2-D2_0 C2-D2_1" intLanes=":D2_5_0 :D2_6_0 :D2_7_0 :D2_8_0 :D2_8_1 :D2_12_0 :D2_13_0"/>
    <junction id=":D2_15_0" type="internal" x="1154.00" y="477.57" incLanes=":D2_6_0 D3-D2_0" intLanes=":D2_1_0 :D2_1_1 :D2_3_0 :D2_8_0 :D2_8_1 :D2_10_0 :D2_11_0 :D2_12_0"/>
    <junction id=":D2_16_0" type="internal" x="1149.45" y="481.51" incLanes=":D2_10_0 E2-D2_0 E2-D2_1" intLanes=":D2_0_0 :D2_1_0 :D2_1_1 :D2_5_0 :D2_6_0 :D2_12_0 :D2_13_0"/>
    <junction id=":D2_17_0" type="internal" x="1151.98" y="487.33" incLanes=":D2_13_0 D1-D2_0" intLanes=":D2_1_0 :D2_1_1 :D2_3_0 :D2_4_0 :D2_5_0 :D2_8_0 :D2_8_1 :D2_10_0"/>
    <junction id=":D3_12_0" type="internal" x="1152.62" y="733.41" incLanes=":D3_2_0 C3-D3_0" intLanes=":D3_4_0 :D3_5_0 :D3_6_0 :D3_7_0 :D3_10_0 :D3_11_0"/>
    <junction id=":D3_13_0" type="internal" x="1150.44" y="729.23" incLanes=":D3_5_0 DN-D3_0" intLanes=":D3_1_0 :D3_2_0 :D3_7_0 :D3_8_0 :D3_9_0 :D3_10_0"/>
    <junction id=":D3_14_0" type="internal" x="1146.26" y="731.41" incLanes=":D3_8_0 E3-D3_0" intLanes=":D3_0_0 :D3_1_0 :D3_4_0 :D3_5_0 :D3_10_0 :D3_11_0"/>
    <junction id=":D3_15_0" type="internal" x="1148.44" y="735.59" incLanes=":D3_11_0 D2-D3_0" intLanes=":D3_1_0 :D3_2_0 :D3_3_0 :D3_4_0 :D3_7_0 :D3_8_0"/>

    <connection from="A1-A2" to="A2-B2" fromLane="0" toLane="0" via=":A2_4_0" tl="A2" linkIndex="4" dir="r" state="o"/>
    <connection from="A1-A2" to="A2-A3" fromLane="0" toLane="0" via=":A2_5_0" tl="A2" linkIndex="5" dir="s" state="o"/>
    <connection from="A1-A2" to="A2-W2" fromLane="0" toLane="1" via=":A2_6_0" tl="A2" linkIndex="6" dir="l" state="o"/>
    <connection from="A1-B1" to="B1-BS" fromLane="0" toLane="0" via=":B1_7_0" tl="B1" linkIndex="7" dir="r" state="o"/>
    <connection from="A1-B1" to="B1-C1" fromLane="0" toLane="0" via=":B1_8_0" tl="B1" linkIndex="8" dir="s" state="o"/>
    <connection from="A1-B1" to="B1-B2" fromLane="0" toLane="1" via=":B1_9_0" tl="B1" linkIndex="9" dir="l" state="o"/>
    <connection from="A2-A1" to="A1-W1" fromLane="0" toLane="0" via=":A1_9_0" tl="A1" linkIndex="9" dir="r" state="O"/>
    <connection from="A2-A1" to="A1-AS" fromLane="0" toLane="0" via=":A1_10_0" tl="A1" linkIndex="10" dir="s" state="O"/>
    <connection from="A2-A1" to="A1-B1" fromLane="0" toLane="0" via=":A1_11_0" tl="A1" linkIndex="11" dir="l" state="o"/>
    <connection from="A2-A3" to="A3-B3" fromLane="0" toLane="0" via=":A3_3_0" tl="A3" linkIndex="3" dir="r" state="O"/>
    <connection from="A2-A3" to="A3-AN" fromLane="0" toLane="0" via=":A3_4_0" tl="A3" linkIndex="4" dir="s" state="O"/>
    <connection from="A2-A3" to="A3-W3" fromLane="0" toLane="0" via=":A3_5_0" tl="A3" linkIndex="5" dir="l" state="o"/>
    <connection from="A2-B2" to="B2-B1" fromLane="0" toLane="0" via=":B2_8_0" tl="B2" linkIndex="8" dir="r" state="o"/>
    <connection from="A2-B2" to="B2-C2" fromLane="0" toLane="0" via=":B2_9_0" tl="B2" linkIndex="9" dir="s" state="o"/>
    <connection from="A2-B2" to="B2-C2" fromLane="1" toLane="1" via=":B2_9_1" tl="B2" linkIndex="10" dir="s" state="o"/>
    <connection from="A2-B2" to="B2-B3" fromLane="1" toLane="1" via=":B2_11_0" tl="B2" linkIndex="11" dir="l" state="o"/>
    <connection from="A3-A2" to="A2-W2" fromLane="0" toLane="0" via=":A2_11_0" tl="A2" linkIndex="11" dir="r" state="o"/>
    <connection from="A3-A2" to="A2-A1" fromLane="0" toLane="0" via=":A2_12_0" tl="A2" linkIndex="12" dir="s" state="o"/>
    <connection from="A3-A2" to="A2-B2" fromLane="0" toLane="1" via=":A2_13_0" tl="A2" linkIndex="13" dir="l" state="o"/>
    <connection from="A3-B3" to="B3-B2" fromLane="0" toLane="0" via=":B3_7_0" tl="B3" linkIndex="7" dir="r" state="o"/>
    <connection from="A3-B3" to="B3-C3" fromLane="0" toLane="0" via=":B3_8_0" tl="B3" linkIndex="8" dir="s" state="o"/>
    <connection from="A3-B3" to="B3-BN" fromLane="0" toLane="1" via=":B3_9_0" tl="B3" linkIndex="9" dir="l" state="o"/>
    <connection from="AN-A3" to="A3-W3" fromLane="0" toLane="0" via=":A3_9_0" tl="A3" linkIndex="9" dir="r" state="O"/>
    <connection from="AN-A3" to="A3-A2" fromLane="0" toLane="0" via=":A3_10_0" tl="A3" linkIndex="10" dir="s" state="O"/>
    <connection from="AN-A3" to="A3-B3" fromLane="0" toLane="0" via=":A3_11_0" tl="A3" linkIndex="11" dir="l" state="o"/>
    <connection from="AS-A1" to="A1-B1" fromLane="0" toLane="0" via=":A1_3_0" tl="A1" linkIndex="3" dir="r" state="O"/>
    <connection from="AS-A1" to="A1-A2" fromLane="0" toLane="0" via=":A1_4_0" tl="A1" linkIndex="4" dir="s" state="O"/>
    <connection from="AS-A1" to="A1-W1" fromLane="0" toLane="0" via=":A1_5_0" tl="A1" linkIndex="5" dir="l" state="o"/>
    <connection from="B1-A1" to="A1-A2" fromLane="0" toLane="0" via=":A1_0_0" tl="A1" linkIndex="0" dir="r" state="o"/>
    <connection from="B1-A1" to="A1-W1" fromLane="0" toLane="0" via=":A1_1_0" tl="A1" linkIndex="1" dir="s" state="o"/>
    <connection from="B1-A1" to="A1-AS" fromLane="0" toLane="0" via=":A1_2_0" tl="A1" linkIndex="2" dir="l" state="o"/>
    <connection from="B1-B2" to="B2-C2" fromLane="0" toLane="0" via=":B2_4_0" tl="B2" linkIndex="4" dir="r" state="O"/>
    <connection from="B1-B2" to="B2-B3" fromLane="0" toLane="0" via=":B2_5_0" tl="B2" linkIndex="5" dir="s" state="O"/>
    <connection from="B1-B2" to="B2-B3" fromLane="1" toLane="1" via=":B2_5_1" tl="B2" linkIndex="6" dir="s" state="O"/>
    <connection from="B1-B2" to="B2-A2" fromLane="1" toLane="1" via=":B2_7_0" tl="B2" linkIndex="7" dir="l" state="o"/>
    <connection from="B1-C1" to="C1-CS" fromLane="0" toLane="0" via=":C1_6_0" tl="C1" linkIndex="6" dir="r" state="o"/>
    <connection from="B1-C1" to="C1-D1" fromLane="0" toLane="0" via=":C1_7_0" tl="C1" linkIndex="7" dir="s" state="o"/>
    <connection from="B1-C1" to="C1-C2" fromLane="0" toLane="0" via=":C1_8_0" tl="C1" linkIndex="8" dir="l" state="o"/>
    <connection from="B2-A2" to="A2-A3" fromLane="0" toLane="0" via=":A2_0_0" tl="A2" linkIndex="0" dir="r" state="O"/>
    <connection from="B2-A2" to="A2-W2" fromLane="0" toLane="0" via=":A2_1_0" tl="A2" linkIndex="1" dir="s" state="O"/>
    <connection from="B2-A2" to="A2-W2" fromLane="1" toLane="1" via=":A2_1_1" tl="A2" linkIndex="2" dir="s" state="O"/>
    <connection from="B2-A2" to="A2-A1" fromLane="1" toLane="0" via=":A2_3_0" tl="A2" linkIndex="3" dir="l" state="o"/>
    <connection from="B2-B1" to="B1-A1" fromLane="0" toLane="0" via=":B1_10_0" tl="B1" linkIndex="10" dir="r" state="O"/>
    <connection from="B2-B1" to="B1-BS" fromLane="0" toLane="0" via=":B1_11_0" tl="B1" linkIndex="11" dir="s" state="O"/>
    <connection from="B2-B1" to="B1-BS" fromLane="1" toLane="1" via=":B1_11_1" tl="B1" linkIndex="12" dir="s" state="O"/>
    <connection from="B2-B1" to="B1-C1" fromLane="1" toLane="0" via=":B1_13_0" tl="B1" linkIndex="13" dir="l" state="o"/>
    <connection from="B2-B3" to="B3-C3" fromLane="0" toLane="0" via=":B3_3_0" tl="B3" linkIndex="3" dir="r" state="O"/>
    <connection from="B2-B3" to="B3-BN" fromLane="0" toLane="0" via=":B3_4_0" tl="B3" linkIndex="4" dir="s" state="O"/>
    <connection from="B2-B3" to="B3-BN" fromLane="1" toLane="1" via=":B3_4_1" tl="B3" linkIndex="5" dir="s" state="O"/>
    <connection from="B2-B3" to="B3-A3" fromLane="1" toLane="0" via=":B3_6_0" tl="B3" linkIndex="6" dir="l" state="o"/>
    <connection from="B2-C2" to="C2-C1" fromLane="0" toLane="0" via=":C2_7_0" tl="C2" linkIndex="7" dir="r" state="O"/>
    <connection from="B2-C2" to="C2-D2" fromLane="0" toLane="0" via=":C2_8_0" tl="C2" linkIndex="8" dir="s" state="O"/>
    <connection from="B2-C2" to="C2-D2" fromLane="1" toLane="1" via=":C2_8_1" tl="C2" linkIndex="9" dir="s" state="O"/>
    <connection from="B2-C2" to="C2-C3" fromLane="1" toLane="0" via=":C2_10_0" tl="C2" linkIndex="10" dir="l" state="o"/>
    <connection from="B3-A3" to="A3-AN" fromLane="0" toLane="0" via=":A3_0_0" tl="A3" linkIndex="0" dir="r" state="o"/>
    <connection from="B3-A3" to="A3-W3" fromLane="0" toLane="0" via=":A3_1_0" tl="A3" linkIndex="1" dir="s" state="o"/>
    <connection from="B3-A3" to="A3-A2" fromLane="0" toLane="0" via=":A3_2_0" tl="A3" linkIndex="2" dir="l" state="o"/>
    <connection from="B3-B2" to="B2-A2" fromLane="0" toLane="0" via=":B2_12_0" tl="B2" linkIndex="12" dir="r" state="O"/>
    <connection from="B3-B2" to="B2-B1" fromLane="0" toLane="0" via=":B2_13_0" tl="B2" linkIndex="13" dir="s" state="O"/>
    <connection from="B3-B2" to="B2-B1" fromLane="1" toLane="1" via=":B2_13_1" tl="B2" linkIndex="14" dir="s" state="O"/>
    <connection from="B3-B2" to="B2-C2" fromLane="1" toLane="1" via=":B2_15_0" tl="B2" linkIndex="15" dir="l" state="o"/>
    <connection from="B3-C3" to="C3-C2" fromLane="0" toLane="0" via=":C3_6_0" tl="C3" linkIndex="6" dir="r" state="o"/>
    <connection from="B3-C3" to="C3-D3" fromLane="0" toLane="0" via=":C3_7_0" tl="C3" linkIndex="7" dir="s" state="o"/>
    <connection from="B3-C3" to="C3-CN" fromLane="0" toLane="0" via=":C3_8_0" tl="C3" linkIndex="8" dir="l" state="o"/>
    <connection from="BN-B3" to="B3-A3" fromLane="0" toLane="0" via=":B3_10_0" tl="B3" linkIndex="10" dir="r" state="O"/>
    <connection from="BN-B3" to="B3-B2" fromLane="0" toLane="0" via=":B3_11_0" tl="B3" linkIndex="11" dir="s" state="O"/>
    <connection from="BN-B3" to="B3-B2" fromLane="1" toLane="1" via=":B3_11_1" tl="B3" linkIndex="12" dir="s" state="O"/>
    <connection from="BN-B3" to="B3-C3" fromLane="1" toLane="0" via=":B3_13_0" tl="B3" linkIndex="13" dir="l" state="o"/>
    <connection from="BS-B1" to="B1-C1" fromLane="0" toLane="0" via=":B1_3_0" tl="B1" linkIndex="3" dir="r" state="O"/>
    <connection from="BS-B1" to="B1-B2" fromLane="0" toLane="0" via=":B1_4_0" tl="B1" linkIndex="4" dir="s" state="O"/>
    <connection from="BS-B1" to="B1-B2" fromLane="1" toLane="1" via=":B1_4_1" tl="B1" linkIndex="5" dir="s" state="O"/>
    <connection from="BS-B1" to="B1-A1" fromLane="1" toLane="0" via=":B1_6_0" tl="B1" linkIndex="6" dir="l" state="o"/>
    <connection from="C1-B1" to="B1-B2" fromLane="0" toLane="0" via=":B1_0_0" tl="B1" linkIndex="0" dir="r" state="o"/>
    <connection from="C1-B1" to="B1-A1" fromLane="0" toLane="0" via=":B1_1_0" tl="B1" linkIndex="1" dir="s" state="o"/>
    <connection from="C1-B1" to="B1-BS" fromLane="0" toLane="1" via=":B1_2_0" tl="B1" linkIndex="2" dir="l" state="o"/>
    <connection from="C1-C2" to="C2-D2" fromLane="0" toLane="0" via=":C2_4_0" tl="C2" linkIndex="4" dir="r" state="o"/>
    <connection from="C1-C2" to="C2-C3" fromLane="0" toLane="0" via=":C2_5_0" tl="C2" linkIndex="5" dir="s" state="o"/>
    <connection from="C1-C2" to="C2-B2" fromLane="0" toLane="1" via=":C2_6_0" tl="C2" linkIndex="6" dir="l" state="o"/>
    <connection from="C1-D1" to="D1-DS" fromLane="0" toLane="0" via=":D1_6_0" tl="D1" linkIndex="6" dir="r" state="o"/>
    <connection from="C1-D1" to="D1-E1" fromLane="0" toLane="0" via=":D1_7_0" tl="D1" linkIndex="7" dir="s" state="o"/>
    <connection from="C1-D1" to="D1-D2" fromLane="0" toLane="0" via=":D1_8_0" tl="D1" linkIndex="8" dir="l" state="o"/>
    <connection from="C2-B2" to="B2-B3" fromLane="0" toLane="0" via=":B2_0_0" tl="B2" linkIndex="0" dir="r" state="o"/>
    <connection from="C2-B2" to="B2-A2" fromLane="0" toLane="0" via=":B2_1_0" tl="B2" linkIndex="1" dir="s" state="o"/>
    <connection from="C2-B2" to="B2-A2" fromLane="1" toLane="1" via=":B2_1_1" tl="B2" linkIndex="2" dir="s" state="o"/>
    <connection from="C2-B2" to="B2-B1" fromLane="1" toLane="1" via=":B2_3_0" tl="B2" linkIndex="3" dir="l" state="o"/>
    <connection from="C2-C1" to="C1-B1" fromLane="0" toLane="0" via=":C1_9_0" tl="C1" linkIndex="9" dir="r" state="O"/>
    <connection from="C2-C1" to="C1-CS" fromLane="0" toLane="0" via=":C1_10_0" tl="C1" linkIndex="10" dir="s" state="O"/>
    <connection from="C2-C1" to="C1-D1" fromLane="0" toLane="0" via=":C1_11_0" tl="C1" linkIndex="11" dir="l" state="o"/>
    <connection from="C2-C3" to="C3-D3" fromLane="0" toLane="0" via=":C3_3_0" tl="C3" linkIndex="3" dir="r" state="O"/>
    <connection from="C2-C3" to="C3-CN" fromLane="0" toLane="0" via=":C3_4_0" tl="C3" linkIndex="4" dir="s" state="O"/>
    <connection from="C2-C3" to="C3-B3" fromLane="0" toLane="0" via=":C3_5_0" tl="C3" linkIndex="5" dir="l" state="o"/>
    <connection from="C2-D2" to="D2-D1" fromLane="0" toLane="0" via=":D2_7_0" tl="D2" linkIndex="7" dir="r" state="O"/>
    <connection from="C2-D2" to="D2-E2" fromLane="0" toLane="0" via=":D2_8_0" tl="D2" linkIndex="8" dir="s" state="O"/>
    <connection from="C2-D2" to="D2-E2" fromLane="1" toLane="1" via=":D2_8_1" tl="D2" linkIndex="9" dir="s" state="O"/>
    <connection from="C2-D2" to="D2-D3" fromLane="1" toLane="0" via=":D2_10_0" tl="D2" linkIndex="10" dir="l" state="o"/>
    <connection from="C3-B3" to="B3-BN" fromLane="0" toLane="0" via=":B3_0_0" tl="B3" linkIndex="0" dir="r" state="o"/>
    <connection from="C3-B3" to="B3-A3" fromLane="0" toLane="0" via=":B3_1_0" tl="B3" linkIndex="1" dir="s" state="o"/>
    <connection from="C3-B3" to="B3-B2" fromLane="0" toLane="1" via=":B3_2_0" tl="B3" linkIndex="2" dir="l" state="o"/>
    <connection from="C3-C2" to="C2-B2" fromLane="0" toLane="0" via=":C2_11_0" tl="C2" linkIndex="11" dir="r" state="o"/>
    <connection from="C3-C2" to="C2-C1" fromLane="0" toLane="0" via=":C2_12_0" tl="C2" linkIndex="12" dir="s" state="o"/>
    <connection from="C3-C2" to="C2-D2" fromLane="0" toLane="1" via=":C2_13_0" tl="C2" linkIndex="13" dir="l" state="o"/>
    <connection from="C3-D3" to="D3-D2" fromLane="0" toLane="0" via=":D3_6_0" tl="D3" linkIndex="6" dir="r" state="o"/>
    <connection from="C3-D3" to="D3-E3" fromLane="0" toLane="0" via=":D3_7_0" tl="D3" linkIndex="7" dir="s" state="o"/>
    <connection from="C3-D3" to="D3-DN" fromLane="0" toLane="0" via=":D3_8_0" tl="D3" linkIndex="8" dir="l" state="o"/>
    <connection from="CN-C3" to="C3-B3" fromLane="0" toLane="0" via=":C3_9_0" tl="C3" linkIndex="9" dir="r" state="O"/>
    <connection from="CN-C3" to="C3-C2" fromLane="0" toLane="0" via=":C3_10_0" tl="C3" linkIndex="10" dir="s" state="O"/>
    <connection from="CN-C3" to="C3-D3" fromLane="0" toLane="0" via=":C3_11_0" tl="C3" linkIndex="11" dir="l" state="o"/>
    <connection from="CS-C1" to="C1-D1" fromLane="0" toLane="0" via=":C1_3_0" tl="C1" linkIndex="3" dir="r" state="O"/>
    <connection from="CS-C1" to="C1-C2" fromLane="0" toLane="0" via=":C1_4_0" tl="C1" linkIndex="4" dir="s" state="O"/>
    <connection from="CS-C1" to="C1-B1" fromLane="0" toLane="0" via=":C1_5_0" tl="C1" linkIndex="5" dir="l" state="o"/>
    <connection from="D1-C1" to="C1-C2" fromLane="0" toLane="0" via=":C1_0_0" tl="C1" linkIndex="0" dir="r" state="o"/>
    <connection from="D1-C1" to="C1-B1" fromLane="0" toLane="0" via=":C1_1_0" tl="C1" linkIndex="1" dir="s" state="o"/>
    <connection from="D1-C1" to="C1-CS" fromLane="0" toLane="0" via=":C1_2_0" tl="C1" linkIndex="2" dir="l" state="o"/>
    <connection from="D1-D2" to="D2-E2" fromLane="0" toLane="0" via=":D2_4_0" tl="D2" linkIndex="4" dir="r" state="o"/>
    <connection from="D1-D2" to="D2-D3" fromLane="0" toLane="0" via=":D2_5_0" tl="D2" linkIndex="5" dir="s" state="o"/>
    <connection from="D1-D2" to="D2-C2" fromLane="0" toLane="1" via=":D2_6_0" tl="D2" linkIndex="6" dir="l" state="o"/>
    <connection from="D2-C2" to="C2-C3" fromLane="0" toLane="0" via=":C2_0_0" tl="C2" linkIndex="0" dir="r" state="O"/>
    <connection from="D2-C2" to="C2-B2" fromLane="0" toLane="0" via=":C2_1_0" tl="C2" linkIndex="1" dir="s" state="O"/>
    <connection from="D2-C2" to="C2-B2" fromLane="1" toLane="1" via=":C2_1_1" tl="C2" linkIndex="2" dir="s" state="O"/>
    <connection from="D2-C2" to="C2-C1" fromLane="1" toLane="0" via=":C2_3_0" tl="C2" linkIndex="3" dir="l" state="o"/>
    <connection from="D2-D1" to="D1-C1" fromLane="0" toLane="0" via=":D1_9_0" tl="D1" linkIndex="9" dir="r" state="O"/>
    <connection from="D2-D1" to="D1-DS" fromLane="0" toLane="0" via=":D1_10_0" tl="D1" linkIndex="10" dir="s" state="O"/>
    <connection from="D2-D1" to="D1-E1" fromLane="0" toLane="0" via=":D1_11_0" tl="D1" linkIndex="11" dir="l" state="o"/>
    <connection from="D2-D3" to="D3-E3" fromLane="0" toLane="0" via=":D3_3_0" tl="D3" linkIndex="3" dir="r" state="O"/>
    <connection from="D2-D3" to="D3-DN" fromLane="0" toLane="0" via=":D3_4_0" tl="D3" linkIndex="4" dir="s" state="O"/>
    <connection from="D2-D3" to="D3-C3" fromLane="0" toLane="0" via=":D3_5_0" tl="D3" linkIndex="5" dir="l" state="o"/>
    <connection from="D3-C3" to="C3-CN" fromLane="0" toLane="0" via=":C3_0_0" tl="C3" linkIndex="0" dir="r" state="o"/>
    <connection from="D3-C3" to="C3-B3" fromLane="0" toLane="0" via=":C3_1_0" tl="C3" linkIndex="1" dir="s" state="o"/>
    <connection from="D3-C3" to="C3-C2" fromLane="0" toLane="0" via=":C3_2_0" tl="C3" linkIndex="2" dir="l" state="o"/>
    <connection from="D3-D2" to="D2-C2" fromLane="0" toLane="0" via=":D2_11_0" tl="D2" linkIndex="11" dir="r" state="o"/>
    <connection from="D3-D2" to="D2-D1" fromLane="0" toLane="0" via=":D2_12_0" tl="D2" linkIndex="12" dir="s" state="o"/>
    <connection from="D3-D2" to="D2-E2" fromLane="0" toLane="1" via=":D2_13_0" tl="D2" linkIndex="13" dir="l" state="o"/>
    <connection from="DN-D3" to="D3-C3" fromLane="0" toLane="0" via=":D3_9_0" tl="D3" linkIndex="9" dir="r" state="O"/>
    <connection from="DN-D3" to="D3-D2" fromLane="0" toLane="0" via=":D3_10_0" tl="D3" linkIndex="10" dir="s" state="O"/>
    <connection from="DN-D3" to="D3-E3" fromLane="0" toLane="0" via=":D3_11_0" tl="D3" linkIndex="11" dir="l" state="o"/>
    <connection from="DS-D1" to="D1-E1" fromLane="0" toLane="0" via=":D1_3_0" tl="D1" linkIndex="3" dir="r" state="O"/>
    <connection from="DS-D1" to="D1-D2" fromLane="0" toLane="0" via=":D1_4_0" tl="D1" linkIndex="4" dir="s" state="O"/>
    <connection from="DS-D1" to="D1-C1" fromLane="0" toLane="0" via=":D1_5_0" tl="D1" linkIndex="5" dir="l" state="o"/>
    <connection from="E1-D1" to="D1-D2" fromLane="0" toLane="0" via=":D1_0_0" tl="D1" linkIndex="0" dir="r" state="o"/>
    <connection from="E1-D1" to="D1-C1" fromLane="0" toLane="0" via=":D1_1_0" tl="D1" linkIndex="1" dir="s" state="o"/>
    <connection from="E1-D1" to="D1-DS" fromLane="0" toLane="0" via=":D1_2_0" tl="D1" linkIndex="2" dir="l" state="o"/>
    <connection from="E2-D2" to="D2-D3" fromLane="0" toLane="0" via=":D2_0_0" tl="D2" linkIndex="0" dir="r" state="O"/>
    <connection from="E2-D2" to="D2-C2" fromLane="0" toLane="0" via=":D2_1_0" tl="D2" linkIndex="1" dir="s" state="O"/>
    <connection from="E2-D2" to="D2-C2" fromLane="1" toLane="1" via=":D2_1_1" tl="D2" linkIndex="2" dir="s" state="O"/>
    <connection from="E2-D2" to="D2-D1" fromLane="1" toLane="0" via=":D2_3_0" tl="D2" linkIndex="3" dir="l" state="o"/>
    <connection from="E3-D3" to="D3-DN" fromLane="0" toLane="0" via=":D3_0_0" tl="D3" linkIndex="0" dir="r" state="o"/>
    <connection from="E3-D3" to="D3-C3" fromLane="0" toLane="0" via=":D3_1_0" tl="D3" linkIndex="1" dir="s" state="o"/>
    <connection from="E3-D3" to="D3-D2" fromLane="0" toLane="0" via=":D3_2_0" tl="D3" linkIndex="2" dir="l" state="o"/>
    <connection from="W1-A1" to="A1-AS" fromLane="0" toLane="0" via=":A1_6_0" tl="A1" linkIndex="6" dir="r" state="o"/>
    <connection from="W1-A1" to="A1-B1" fromLane="0" toLane="0" via=":A1_7_0" tl="A1" linkIndex="7" dir="s" state="o"/>
    <connection from="W1-A1" to="A1-A2" fromLane="0" toLane="0" via=":A1_8_0" tl="A1" linkIndex="8" dir="l" state="o"/>
    <connection from="W2-A2" to="A2-A1" fromLane="0" toLane="0" via=":A2_7_0" tl="A2" linkIndex="7" dir="r" state="O"/>
    <connection from="W2-A2" to="A2-B2" fromLane="0" toLane="0" via=":A2_8_0" tl="A2" linkIndex="8" dir="s" state="O"/>
    <connection from="W2-A2" to="A2-B2" fromLane="1" toLane="1" via=":A2_8_1" tl="A2" linkIndex="9" dir="s" state="O"/>
    <connection from="W2-A2" to="A2-A3" fromLane="1" toLane="0" via=":A2_10_0" tl="A2" linkIndex="10" dir="l" state="o"/>
    <connection from="W3-A3" to="A3-A2" fromLane="0" toLane="0" via=":A3_6_0" tl="A3" linkIndex="6" dir="r" state="o"/>
    <connection from="W3-A3" to="A3-B3" fromLane="0" toLane="0" via=":A3_7_0" tl="A3" linkIndex="7" dir="s" state="o"/>
    <connection from="W3-A3" to="A3-AN" fromLane="0" toLane="0" via=":A3_8_0" tl="A3" linkIndex="8" dir="l" state="o"/>

    <connection from=":A1_0" to="A1-A2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_1" to="A1-W1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_2" to="A1-AS" fromLane="0" toLane="0" via=":A1_12_0" dir="l" state="m"/>
    <connection from=":A1_12" to="A1-AS" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_3" to="A1-B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_4" to="A1-A2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_5" to="A1-W1" fromLane="0" toLane="0" via=":A1_13_0" dir="l" state="m"/>
    <connection from=":A1_13" to="A1-W1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_6" to="A1-AS" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_7" to="A1-B1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_8" to="A1-A2" fromLane="0" toLane="0" via=":A1_14_0" dir="l" state="m"/>
    <connection from=":A1_14" to="A1-A2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A1_9" to="A1-W1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A1_10" to="A1-AS" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A1_11" to="A1-B1" fromLane="0" toLane="0" via=":A1_15_0" dir="l" state="m"/>
    <connection from=":A1_15" to="A1-B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A2_0" to="A2-A3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A2_1" to="A2-W2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A2_1" to="A2-W2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":A2_3" to="A2-A1" fromLane="0" toLane="0" via=":A2_14_0" dir="l" state="m"/>
    <connection from=":A2_14" to="A2-A1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A2_4" to="A2-B2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A2_5" to="A2-A3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A2_6" to="A2-W2" fromLane="0" toLane="1" via=":A2_15_0" dir="l" state="m"/>
    <connection from=":A2_15" to="A2-W2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":A2_7" to="A2-A1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A2_8" to="A2-B2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A2_8" to="A2-B2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":A2_10" to="A2-A3" fromLane="0" toLane="0" via=":A2_16_0" dir="l" state="m"/>
    <connection from=":A2_16" to="A2-A3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A2_11" to="A2-W2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A2_12" to="A2-A1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A2_13" to="A2-B2" fromLane="0" toLane="1" via=":A2_17_0" dir="l" state="m"/>
    <connection from=":A2_17" to="A2-B2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":A3_0" to="A3-AN" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A3_1" to="A3-W3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A3_2" to="A3-A2" fromLane="0" toLane="0" via=":A3_12_0" dir="l" state="m"/>
    <connection from=":A3_12" to="A3-A2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A3_3" to="A3-B3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A3_4" to="A3-AN" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A3_5" to="A3-W3" fromLane="0" toLane="0" via=":A3_13_0" dir="l" state="m"/>
    <connection from=":A3_13" to="A3-W3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A3_6" to="A3-A2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A3_7" to="A3-B3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A3_8" to="A3-AN" fromLane="0" toLane="0" via=":A3_14_0" dir="l" state="m"/>
    <connection from=":A3_14" to="A3-AN" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":A3_9" to="A3-W3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":A3_10" to="A3-A2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":A3_11" to="A3-B3" fromLane="0" toLane="0" via=":A3_15_0" dir="l" state="m"/>
    <connection from=":A3_15" to="A3-B3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_0" to="B1-B2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_1" to="B1-A1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_2" to="B1-BS" fromLane="0" toLane="1" via=":B1_14_0" dir="l" state="m"/>
    <connection from=":B1_14" to="B1-BS" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B1_3" to="B1-C1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_4" to="B1-B2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_4" to="B1-B2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B1_6" to="B1-A1" fromLane="0" toLane="0" via=":B1_15_0" dir="l" state="m"/>
    <connection from=":B1_15" to="B1-A1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B1_7" to="B1-BS" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_8" to="B1-C1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_9" to="B1-B2" fromLane="0" toLane="1" via=":B1_16_0" dir="l" state="m"/>
    <connection from=":B1_16" to="B1-B2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B1_10" to="B1-A1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B1_11" to="B1-BS" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B1_11" to="B1-BS" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B1_13" to="B1-C1" fromLane="0" toLane="0" via=":B1_17_0" dir="l" state="m"/>
    <connection from=":B1_17" to="B1-C1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B2_0" to="B2-B3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B2_1" to="B2-A2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B2_1" to="B2-A2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B2_3" to="B2-B1" fromLane="0" toLane="1" via=":B2_16_0" dir="l" state="m"/>
    <connection from=":B2_16" to="B2-B1" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B2_4" to="B2-C2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B2_5" to="B2-B3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B2_5" to="B2-B3" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B2_7" to="B2-A2" fromLane="0" toLane="1" via=":B2_17_0" dir="l" state="m"/>
    <connection from=":B2_17" to="B2-A2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B2_8" to="B2-B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B2_9" to="B2-C2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B2_9" to="B2-C2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B2_11" to="B2-B3" fromLane="0" toLane="1" via=":B2_18_0" dir="l" state="m"/>
    <connection from=":B2_18" to="B2-B3" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B2_12" to="B2-A2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B2_13" to="B2-B1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B2_13" to="B2-B1" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B2_15" to="B2-C2" fromLane="0" toLane="1" via=":B2_19_0" dir="l" state="m"/>
    <connection from=":B2_19" to="B2-C2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B3_0" to="B3-BN" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B3_1" to="B3-A3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B3_2" to="B3-B2" fromLane="0" toLane="1" via=":B3_14_0" dir="l" state="m"/>
    <connection from=":B3_14" to="B3-B2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B3_3" to="B3-C3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B3_4" to="B3-BN" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B3_4" to="B3-BN" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B3_6" to="B3-A3" fromLane="0" toLane="0" via=":B3_15_0" dir="l" state="m"/>
    <connection from=":B3_15" to="B3-A3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":B3_7" to="B3-B2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B3_8" to="B3-C3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B3_9" to="B3-BN" fromLane="0" toLane="1" via=":B3_16_0" dir="l" state="m"/>
    <connection from=":B3_16" to="B3-BN" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":B3_10" to="B3-A3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":B3_11" to="B3-B2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":B3_11" to="B3-B2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":B3_13" to="B3-C3" fromLane="0" toLane="0" via=":B3_17_0" dir="l" state="m"/>
    <connection from=":B3_17" to="B3-C3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_0" to="C1-C2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C1_1" to="C1-B1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C1_2" to="C1-CS" fromLane="0" toLane="0" via=":C1_12_0" dir="l" state="m"/>
    <connection from=":C1_12" to="C1-CS" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_3" to="C1-D1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C1_4" to="C1-C2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C1_5" to="C1-B1" fromLane="0" toLane="0" via=":C1_13_0" dir="l" state="m"/>
    <connection from=":C1_13" to="C1-B1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_6" to="C1-CS" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C1_7" to="C1-D1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C1_8" to="C1-C2" fromLane="0" toLane="0" via=":C1_14_0" dir="l" state="m"/>
    <connection from=":C1_14" to="C1-C2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C1_9" to="C1-B1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C1_10" to="C1-CS" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C1_11" to="C1-D1" fromLane="0" toLane="0" via=":C1_15_0" dir="l" state="m"/>
    <connection from=":C1_15" to="C1-D1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C2_0" to="C2-C3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C2_1" to="C2-B2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C2_1" to="C2-B2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":C2_3" to="C2-C1" fromLane="0" toLane="0" via=":C2_14_0" dir="l" state="m"/>
    <connection from=":C2_14" to="C2-C1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C2_4" to="C2-D2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C2_5" to="C2-C3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C2_6" to="C2-B2" fromLane="0" toLane="1" via=":C2_15_0" dir="l" state="m"/>
    <connection from=":C2_15" to="C2-B2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":C2_7" to="C2-C1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C2_8" to="C2-D2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C2_8" to="C2-D2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":C2_10" to="C2-C3" fromLane="0" toLane="0" via=":C2_16_0" dir="l" state="m"/>
    <connection from=":C2_16" to="C2-C3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C2_11" to="C2-B2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C2_12" to="C2-C1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C2_13" to="C2-D2" fromLane="0" toLane="1" via=":C2_17_0" dir="l" state="m"/>
    <connection from=":C2_17" to="C2-D2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":C3_0" to="C3-CN" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C3_1" to="C3-B3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C3_2" to="C3-C2" fromLane="0" toLane="0" via=":C3_12_0" dir="l" state="m"/>
    <connection from=":C3_12" to="C3-C2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C3_3" to="C3-D3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C3_4" to="C3-CN" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C3_5" to="C3-B3" fromLane="0" toLane="0" via=":C3_13_0" dir="l" state="m"/>
    <connection from=":C3_13" to="C3-B3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C3_6" to="C3-C2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C3_7" to="C3-D3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C3_8" to="C3-CN" fromLane="0" toLane="0" via=":C3_14_0" dir="l" state="m"/>
    <connection from=":C3_14" to="C3-CN" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":C3_9" to="C3-B3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":C3_10" to="C3-C2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":C3_11" to="C3-D3" fromLane="0" toLane="0" via=":C3_15_0" dir="l" state="m"/>
    <connection from=":C3_15" to="C3-D3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D1_0" to="D1-D2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D1_1" to="D1-C1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D1_2" to="D1-DS" fromLane="0" toLane="0" via=":D1_12_0" dir="l" state="m"/>
    <connection from=":D1_12" to="D1-DS" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D1_3" to="D1-E1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D1_4" to="D1-D2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D1_5" to="D1-C1" fromLane="0" toLane="0" via=":D1_13_0" dir="l" state="m"/>
    <connection from=":D1_13" to="D1-C1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D1_6" to="D1-DS" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D1_7" to="D1-E1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D1_8" to="D1-D2" fromLane="0" toLane="0" via=":D1_14_0" dir="l" state="m"/>
    <connection from=":D1_14" to="D1-D2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D1_9" to="D1-C1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D1_10" to="D1-DS" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D1_11" to="D1-E1" fromLane="0" toLane="0" via=":D1_15_0" dir="l" state="m"/>
    <connection from=":D1_15" to="D1-E1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D2_0" to="D2-D3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D2_1" to="D2-C2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D2_1" to="D2-C2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":D2_3" to="D2-D1" fromLane="0" toLane="0" via=":D2_14_0" dir="l" state="m"/>
    <connection from=":D2_14" to="D2-D1" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D2_4" to="D2-E2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D2_5" to="D2-D3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D2_6" to="D2-C2" fromLane="0" toLane="1" via=":D2_15_0" dir="l" state="m"/>
    <connection from=":D2_15" to="D2-C2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":D2_7" to="D2-D1" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D2_8" to="D2-E2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D2_8" to="D2-E2" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":D2_10" to="D2-D3" fromLane="0" toLane="0" via=":D2_16_0" dir="l" state="m"/>
    <connection from=":D2_16" to="D2-D3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D2_11" to="D2-C2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D2_12" to="D2-D1" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D2_13" to="D2-E2" fromLane="0" toLane="1" via=":D2_17_0" dir="l" state="m"/>
    <connection from=":D2_17" to="D2-E2" fromLane="0" toLane="1" dir="l" state="M"/>
    <connection from=":D3_0" to="D3-DN" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D3_1" to="D3-C3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D3_2" to="D3-D2" fromLane="0" toLane="0" via=":D3_12_0" dir="l" state="m"/>
    <connection from=":D3_12" to="D3-D2" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D3_3" to="D3-E3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D3_4" to="D3-DN" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D3_5" to="D3-C3" fromLane="0" toLane="0" via=":D3_13_0" dir="l" state="m"/>
    <connection from=":D3_13" to="D3-C3" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D3_6" to="D3-D2" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D3_7" to="D3-E3" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D3_8" to="D3-DN" fromLane="0" toLane="0" via=":D3_14_0" dir="l" state="m"/>
    <connection from=":D3_14" to="D3-DN" fromLane="0" toLane="0" dir="l" state="M"/>
    <connection from=":D3_9" to="D3-C3" fromLane="0" toLane="0" dir="r" state="M"/>
    <connection from=":D3_10" to="D3-D2" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":D3_11" to="D3-E3" fromLane="0" toLane="0" via=":D3_15_0" dir="l" state="m"/>
    <connection from=":D3_15" to="D3-E3" fromLane="0" toLane="0" dir="l" state="M"/>

</net>
