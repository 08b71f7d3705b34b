<?xml version="1.0" encoding="UTF-8"?>

<net version="1.20" junctionCornerDetail="5" limitTurnSpeed="5.50">

    <location netOffset="-560259.00,-5883773.28" convBoundary="0.00,0.00,19566.92,1431.09" origBoundary="-8.100000,53.099364,-7.807506,53.111959" projParameter="+proj=utm +zone=29 +ellps=WGS84 +datum=WGS84 +units=m +no_defs"/>

    <edge id=":km03.0_0" function="internal">
        <lane id=":km03.0_0_0" index="0" speed="27.77" length="25.16" shape="2943.23,483.65 2951.52,485.50 2958.34,486.30 2963.83,486.56 2968.13,486.77"/>
    </edge>
    <edge id=":km03.0_1" function="internal">
        <lane id=":km03.0_1_0" index="0" speed="33.33" length="25.11" shape="2943.23,483.65 2967.38,490.64"/>
        <lane id=":km03.0_1_1" index="1" speed="33.33" length="25.11" shape="2942.36,486.73 2966.48,493.71"/>
        <lane id=":km03.0_1_2" index="2" speed="33.33" length="25.11" shape="2941.49,489.81 2965.58,496.78"/>
    </edge>
    <edge id=":km03.4_0" function="internal">
        <lane id=":km03.4_0_0" index="0" speed="27.77" length="3.25" shape="3330.49,593.40 3331.36,593.82 3331.97,594.08 3332.59,594.30 3333.51,594.58"/>
    </edge>
    <edge id=":km03.4_1" function="internal">
        <lane id=":km03.4_1_0" index="0" speed="33.33" length="3.07" shape="3329.62,596.79 3332.59,597.64"/>
        <lane id=":km03.4_1_1" index="1" speed="33.33" length="3.07" shape="3328.72,599.86 3331.67,600.71"/>
        <lane id=":km03.4_1_2" index="2" speed="33.33" length="3.07" shape="3327.82,602.93 3330.75,603.77"/>
    </edge>
    <edge id=":km03.7_0" function="internal">
        <lane id=":km03.7_0_0" index="0" speed="33.33" length="8.00" shape="3617.85,683.33 3625.52,685.63"/>
        <lane id=":km03.7_0_1" index="1" speed="33.33" length="8.00" shape="3616.93,686.39 3624.59,688.70"/>
        <lane id=":km03.7_0_2" index="2" speed="33.33" length="8.00" shape="3616.01,689.46 3623.67,691.76"/>
    </edge>
    <edge id=":km08.0_0" function="internal">
        <lane id=":km08.0_0_0" index="0" speed="27.77" length="26.56" shape="7823.87,1416.81 7832.82,1416.04 7839.98,1414.54 7845.57,1412.88 7849.82,1411.63"/>
    </edge>
    <edge id=":km08.0_1" function="internal">
        <lane id=":km08.0_1_0" index="0" speed="33.33" length="26.67" shape="7823.87,1416.81 7850.38,1415.45"/>
        <lane id=":km08.0_1_1" index="1" speed="33.33" length="26.67" shape="7823.94,1420.01 7850.57,1418.65"/>
        <lane id=":km08.0_1_2" index="2" speed="33.33" length="26.67" shape="7824.00,1423.21 7850.77,1421.84"/>
    </edge>
    <edge id=":km08.4_0" function="internal">
        <lane id=":km08.4_0_0" index="0" speed="27.77" length="3.82" shape="8223.90,1389.25 8225.03,1389.34 8225.80,1389.38 8226.58,1389.36 8227.70,1389.26"/>
    </edge>
    <edge id=":km08.4_1" function="internal">
        <lane id=":km08.4_1_0" index="0" speed="33.33" length="4.29" shape="8223.86,1392.65 8228.02,1392.44"/>
        <lane id=":km08.4_1_1" index="1" speed="33.33" length="4.29" shape="8224.06,1395.85 8228.34,1395.63"/>
        <lane id=":km08.4_1_2" index="2" speed="33.33" length="4.29" shape="8224.25,1399.04 8228.66,1398.81"/>
    </edge>
    <edge id=":km08.7_0" function="internal">
        <lane id=":km08.7_0_0" index="0" speed="33.33" length="7.96" shape="8523.39,1362.97 8531.19,1362.05"/>
        <lane id=":km08.7_0_1" index="1" speed="33.33" length="7.96" shape="8523.71,1366.16 8531.62,1365.22"/>
        <lane id=":km08.7_0_2" index="2" speed="33.33" length="7.96" shape="8524.03,1369.34 8532.05,1368.39"/>
    </edge>
    <edge id=":km13.0_0" function="internal">
        <lane id=":km13.0_0_0" index="0" speed="27.77" length="24.75" shape="12705.94,407.18 12714.00,405.03 12720.31,402.66 12725.23,400.42 12729.11,398.67"/>
    </edge>
    <edge id=":km13.0_1" function="internal">
        <lane id=":km13.0_1_0" index="0" speed="33.33" length="24.64" shape="12705.94,407.18 12730.22,402.49"/>
        <lane id=":km13.0_1_1" index="1" speed="33.33" length="24.64" shape="12706.60,410.31 12730.80,405.64"/>
        <lane id=":km13.0_1_2" index="2" speed="33.33" length="24.64" shape="12707.27,413.44 12731.38,408.79"/>
    </edge>
    <edge id=":km13.4_0" function="internal">
        <lane id=":km13.4_0_0" index="0" speed="27.77" length="4.10" shape="13100.18,330.55 13101.39,330.53 13102.22,330.47 13103.05,330.35 13104.25,330.16"/>
    </edge>
    <edge id=":km13.4_1" function="internal">
        <lane id=":km13.4_1_0" index="0" speed="33.33" length="3.15" shape="13101.55,333.98 13104.73,333.33"/>
        <lane id=":km13.4_1_1" index="1" speed="33.33" length="3.15" shape="13102.13,337.12 13105.22,336.49"/>
        <lane id=":km13.4_1_2" index="2" speed="33.33" length="3.15" shape="13102.71,340.27 13105.70,339.65"/>
    </edge>
    <edge id=":km13.7_0" function="internal">
        <lane id=":km13.7_0_0" index="0" speed="33.33" length="7.91" shape="13399.42,288.29 13407.37,287.21"/>
        <lane id=":km13.7_0_1" index="1" speed="33.33" length="7.91" shape="13399.90,291.45 13407.74,290.39"/>
        <lane id=":km13.7_0_2" index="2" speed="33.33" length="7.91" shape="13400.39,294.62 13408.12,293.57"/>
    </edge>
    <edge id=":km17.0_0" function="internal">
        <lane id=":km17.0_0_0" index="0" speed="27.77" length="25.01" shape="16675.62,431.35 16683.97,432.58 16690.79,432.95 16696.25,432.89 16700.53,432.86"/>
    </edge>
    <edge id=":km17.0_1" function="internal">
        <lane id=":km17.0_1_0" index="0" speed="33.33" length="24.86" shape="16675.62,431.35 16700.00,436.80"/>
        <lane id=":km17.0_1_1" index="1" speed="33.33" length="24.86" shape="16675.00,434.49 16699.26,439.91"/>
        <lane id=":km17.0_1_2" index="2" speed="33.33" length="24.86" shape="16674.38,437.63 16698.53,443.03"/>
    </edge>
    <edge id=":km17.4_0" function="internal">
        <lane id=":km17.4_0_0" index="0" speed="27.77" length="3.75" shape="17068.74,520.14 17069.77,520.57 17070.49,520.83 17071.22,521.04 17072.30,521.32"/>
    </edge>
    <edge id=":km17.4_1" function="internal">
        <lane id=":km17.4_1_0" index="0" speed="33.33" length="3.12" shape="17068.37,523.72 17071.49,524.42"/>
        <lane id=":km17.4_1_1" index="1" speed="33.33" length="3.12" shape="17067.64,526.83 17070.68,527.51"/>
        <lane id=":km17.4_1_2" index="2" speed="33.33" length="3.12" shape="17066.90,529.95 17069.87,530.61"/>
    </edge>
    <edge id=":km17.7_0" function="internal">
        <lane id=":km17.7_0_0" index="0" speed="33.33" length="7.97" shape="17359.45,599.73 17367.20,601.83"/>
        <lane id=":km17.7_0_1" index="1" speed="33.33" length="7.97" shape="17358.64,602.83 17366.34,604.91"/>
        <lane id=":km17.7_0_2" index="2" speed="33.33" length="7.97" shape="17357.84,605.92 17365.47,607.99"/>
    </edge>

    <edge id="main_00.0" from="km00.0" to="km03.0" priority="2" shape="0.00,0.00 399.59,14.16 798.08,46.58 1194.80,96.60 1589.09,162.86 1980.71,243.47 2369.62,336.43 2756.03,439.17 2948.49,493.44">
        <lane id="main_00.0_0" index="0" speed="33.33" length="2992.25" shape="0.28,-7.99 400.06,6.17 798.91,38.62 1195.96,88.68 1590.56,154.99 1982.45,235.66 2371.58,328.67 2758.14,431.45 2943.23,483.65"/>
        <lane id="main_00.0_1" index="1" speed="33.33" length="2992.25" shape="0.17,-4.80 399.87,9.37 798.58,41.80 1195.50,91.85 1589.97,158.14 1981.75,238.78 2370.79,331.78 2757.30,434.54 2942.36,486.73"/>
        <lane id="main_00.0_2" index="2" speed="33.33" length="2992.25" shape="0.06,-1.60 399.68,12.56 798.25,44.99 1195.03,95.02 1589.38,161.29 1981.06,241.91 2370.01,334.88 2756.45,437.63 2941.49,489.81"/>
    </edge>
    <edge id="main_03.0" from="km03.0" to="km03.4" priority="2">
        <lane id="main_03.0_0" index="0" speed="33.33" length="377.47" shape="2967.38,490.64 3329.62,596.79"/>
        <lane id="main_03.0_1" index="1" speed="33.33" length="377.47" shape="2966.48,493.71 3328.72,599.86"/>
        <lane id="main_03.0_2" index="2" speed="33.33" length="377.47" shape="2965.58,496.78 3327.82,602.93"/>
    </edge>
    <edge id="main_03.4" from="km03.4" to="km03.7" priority="2">
        <lane id="main_03.4_0" index="0" speed="33.33" length="297.85" acceleration="1" shape="3333.51,594.58 3618.77,680.26"/>
        <lane id="main_03.4_1" index="1" speed="33.33" length="297.85" shape="3332.59,597.64 3617.85,683.33"/>
        <lane id="main_03.4_2" index="2" speed="33.33" length="297.85" shape="3331.67,600.71 3616.93,686.39"/>
        <lane id="main_03.4_3" index="3" speed="33.33" length="297.85" shape="3330.75,603.77 3616.01,689.46"/>
    </edge>
    <edge id="main_03.7" from="km03.7" to="km08.0" priority="2" shape="3619.38,692.14 4002.16,807.51 4385.69,920.47 4770.74,1028.15 5157.90,1127.77 5547.67,1216.66 5940.16,1292.37 6335.31,1353.14 6732.63,1397.17 7131.47,1423.35 7531.10,1431.09 7830.85,1424.66">
        <lane id="main_03.7_0" index="0" speed="33.33" length="4285.16" shape="3625.52,685.63 4004.44,799.84 4387.90,912.78 4772.81,1020.42 5159.79,1119.99 5549.32,1208.83 5941.53,1284.49 6336.36,1345.21 6733.33,1389.20 7131.81,1415.36 7531.09,1423.09 7823.87,1416.81"/>
        <lane id="main_03.7_1" index="1" speed="33.33" length="4285.16" shape="3624.59,688.70 4003.53,802.91 4387.01,915.86 4771.98,1023.51 5159.03,1123.10 5548.66,1211.96 5940.98,1287.64 6335.94,1348.38 6733.05,1392.39 7131.67,1418.55 7531.10,1426.29 7823.94,1420.01"/>
        <lane id="main_03.7_2" index="2" speed="33.33" length="4285.16" shape="3623.67,691.76 4002.62,805.98 4386.13,918.93 4771.15,1026.60 5158.28,1126.21 5548.00,1215.09 5940.43,1290.79 6335.52,1351.55 6732.77,1395.58 7131.54,1421.75 7531.10,1429.49 7824.00,1423.21"/>
    </edge>
    <edge id="main_08.0" from="km08.0" to="km08.4" priority="2">
        <lane id="main_08.0_0" index="0" speed="33.33" length="374.18" shape="7850.38,1415.45 8223.86,1392.65"/>
        <lane id="main_08.0_1" index="1" speed="33.33" length="374.18" shape="7850.57,1418.65 8224.06,1395.85"/>
        <lane id="main_08.0_2" index="2" speed="33.33" length="374.18" shape="7850.77,1421.84 8224.25,1399.04"/>
    </edge>
    <edge id="main_08.4" from="km08.4" to="km08.7" priority="2">
        <lane id="main_08.4_0" index="0" speed="33.33" length="296.84" acceleration="1" shape="8227.70,1389.26 8523.07,1359.79"/>
        <lane id="main_08.4_1" index="1" speed="33.33" length="296.84" shape="8228.02,1392.44 8523.39,1362.97"/>
        <lane id="main_08.4_2" index="2" speed="33.33" length="296.84" shape="8228.34,1395.63 8523.71,1366.16"/>
        <lane id="main_08.4_3" index="3" speed="33.33" length="296.84" shape="8228.66,1398.81 8524.03,1369.34"/>
    </edge>
    <edge id="main_08.7" from="km08.7" to="km13.0" priority="2" shape="8528.22,1370.53 8924.33,1316.59 9318.18,1247.97 9709.62,1166.88 10098.88,1075.78 10486.38,977.22 10872.64,874.12 11258.53,769.49 11644.82,666.23 12032.27,567.47 12421.50,475.88 12714.81,413.47">
        <lane id="main_08.7_0" index="0" speed="33.33" length="4286.14" shape="8531.19,1362.05 8923.10,1308.68 9316.68,1240.11 9707.90,1159.07 10096.98,1068.01 10484.36,969.48 10870.56,866.39 11256.45,761.77 11642.80,658.49 12030.37,559.70 12419.75,468.07 12705.94,407.18"/>
        <lane id="main_08.7_1" index="1" speed="33.33" length="4286.14" shape="8531.62,1365.22 8923.59,1311.85 9317.28,1243.25 9708.59,1162.19 10097.74,1071.12 10485.17,972.58 10871.39,869.48 11257.28,764.86 11643.61,661.59 12031.13,562.81 12420.45,471.20 12706.60,410.31"/>
        <lane id="main_08.7_2" index="2" speed="33.33" length="4286.14" shape="8532.05,1368.39 8924.08,1315.01 9317.88,1246.40 9709.28,1165.32 10098.50,1074.23 10485.98,975.67 10872.22,872.57 11258.11,767.95 11644.42,664.68 12031.89,565.92 12421.15,474.32 12707.27,413.44"/>
    </edge>
    <edge id="main_13.0" from="km13.0" to="km13.4" priority="2">
        <lane id="main_13.0_0" index="0" speed="33.33" length="377.60" shape="12730.22,402.49 13101.55,333.98"/>
        <lane id="main_13.0_1" index="1" speed="33.33" length="377.60" shape="12730.80,405.64 13102.13,337.12"/>
        <lane id="main_13.0_2" index="2" speed="33.33" length="377.60" shape="12731.38,408.79 13102.71,340.27"/>
    </edge>
    <edge id="main_13.4" from="km13.4" to="km13.7" priority="2">
        <lane id="main_13.4_0" index="0" speed="33.33" length="298.11" acceleration="1" shape="13104.25,330.16 13398.94,285.13"/>
        <lane id="main_13.4_1" index="1" speed="33.33" length="298.11" shape="13104.73,333.33 13399.42,288.29"/>
        <lane id="main_13.4_2" index="2" speed="33.33" length="298.11" shape="13105.22,336.49 13399.90,291.45"/>
        <lane id="main_13.4_3" index="3" speed="33.33" length="298.11" shape="13105.70,339.65 13400.39,294.62"/>
    </edge>
    <edge id="main_13.7" from="km13.7" to="km17.0" priority="2" shape="13404.47,295.61 13801.57,248.99 14200.35,219.22 14599.99,207.64 14999.82,214.56 15398.81,240.09 15796.31,283.65 16191.60,344.01 16681.92,440.75">
        <lane id="main_13.7_0" index="0" speed="33.33" length="3288.38" shape="13407.37,287.21 13800.81,241.02 14199.94,211.23 14599.94,199.64 15000.14,206.56 15399.50,232.12 15797.35,275.72 16192.98,336.13 16675.62,431.35"/>
        <lane id="main_13.7_1" index="1" speed="33.33" length="3288.38" shape="13407.74,290.39 13801.11,244.21 14200.10,214.43 14599.96,202.84 15000.01,209.76 15399.22,235.31 15796.93,278.89 16192.43,339.28 16675.00,434.49"/>
        <lane id="main_13.7_2" index="2" speed="33.33" length="3288.38" shape="13408.12,293.57 13801.42,247.40 14200.27,217.62 14599.98,206.04 14999.88,212.96 15398.95,238.50 15796.52,282.06 16191.88,342.43 16674.38,437.63"/>
    </edge>
    <edge id="main_17.0" from="km17.0" to="km17.4" priority="2">
        <lane id="main_17.0_0" index="0" speed="33.33" length="378.49" shape="16700.00,436.80 17068.37,523.72"/>
        <lane id="main_17.0_1" index="1" speed="33.33" length="378.49" shape="16699.26,439.91 17067.64,526.83"/>
        <lane id="main_17.0_2" index="2" speed="33.33" length="378.49" shape="16698.53,443.03 17066.90,529.95"/>
    </edge>
    <edge id="main_17.4" from="km17.4" to="km17.7" priority="2">
        <lane id="main_17.4_0" index="0" speed="33.33" length="297.65" acceleration="1" shape="17072.30,521.32 17360.26,596.64"/>
        <lane id="main_17.4_1" index="1" speed="33.33" length="297.65" shape="17071.49,524.42 17359.45,599.73"/>
        <lane id="main_17.4_2" index="2" speed="33.33" length="297.65" shape="17070.68,527.51 17358.64,602.83"/>
        <lane id="main_17.4_3" index="3" speed="33.33" length="297.65" shape="17069.87,530.61 17357.84,605.92"/>
    </edge>
    <edge id="main_17.7" from="km17.7" to="km20.0" priority="2" shape="17361.25,608.47 17746.15,716.64 18129.45,830.48 18511.97,946.90 18894.53,1063.02 19278.14,1175.86 19566.92,1256.65">
        <lane id="main_17.7_0" index="0" speed="33.33" length="2295.09" shape="17367.20,601.83 17748.37,708.95 18131.75,822.82 18514.30,939.25 18896.82,1055.35 19280.35,1168.17 19569.08,1248.95"/>
        <lane id="main_17.7_1" index="1" speed="33.33" length="2295.09" shape="17366.34,604.91 17747.48,712.03 18130.83,825.88 18513.37,942.31 18895.90,1058.42 19279.46,1171.25 19568.21,1252.03"/>
        <lane id="main_17.7_2" index="2" speed="33.33" length="2295.09" shape="17365.47,607.99 17746.59,715.10 18129.91,828.95 18512.44,945.37 18894.99,1061.49 19278.58,1174.32 19567.35,1255.11"/>
    </edge>
    <edge id="off1" from="km03.0" to="exit1" priority="1" shape="2950.39,486.68 3031.44,494.42 3095.67,452.66 3155.63,282.78">
        <lane id="off1_0" index="0" speed="22.22" length="318.31" shape="2968.13,486.77 3031.04,492.77 3094.34,451.61 3154.12,282.25"/>
    </edge>
    <edge id="off2" from="km08.0" to="exit2" priority="1" shape="7830.61,1417.76 7909.67,1399.30 7956.33,1338.88 7956.35,1158.64">
        <lane id="off2_0" index="0" speed="22.22" length="315.44" shape="7849.82,1411.63 7908.75,1397.87 7954.73,1338.33 7954.75,1158.64"/>
    </edge>
    <edge id="off3" from="km13.0" to="exit3" priority="1" shape="12713.44,406.66 12789.10,376.43 12827.41,309.92 12803.81,131.32">
        <lane id="off3_0" index="0" speed="22.22" length="318.67" shape="12729.11,398.67 12787.99,375.15 12825.75,309.59 12802.22,131.53"/>
    </edge>
    <edge id="off4" from="km17.0" to="exit4" priority="1" shape="16683.44,433.88 16764.82,436.63 16826.76,391.34 16877.22,218.35">
        <lane id="off4_0" index="0" speed="22.22" length="319.12" shape="16700.53,432.86 16764.32,435.01 16825.38,390.37 16875.68,217.90"/>
    </edge>
    <edge id="on1" from="entry1" to="km03.4" priority="1" shape="3271.56,316.69 3230.27,492.16 3261.75,562.00 3334.74,597.23">
        <lane id="on1_0" index="0" speed="22.22" length="330.17" shape="3273.12,317.06 3231.95,492.00 3262.97,560.81 3330.49,593.40"/>
    </edge>
    <edge id="on2" from="entry2" to="km08.4" priority="1" shape="8072.54,1151.50 8094.76,1330.39 8148.48,1384.68 8229.13,1391.28">
        <lane id="on2_0" index="0" speed="22.22" length="329.90" shape="8074.13,1151.30 8096.28,1329.65 8149.20,1383.13 8223.90,1389.25"/>
    </edge>
    <edge id="on3" from="entry3" to="km13.4" priority="1" shape="12924.30,109.01 12965.95,284.33 13025.41,332.75 13106.52,332.10">
        <lane id="on3_0" index="0" speed="22.22" length="329.42" shape="12925.86,108.64 12967.38,283.43 13025.97,331.15 13100.18,330.55"/>
    </edge>
    <edge id="on4" from="entry4" to="km17.4" priority="1" shape="16996.17,246.52 16963.72,423.69 16998.72,491.91 17073.27,523.82">
        <lane id="on4_0" index="0" speed="22.22" length="330.03" shape="16997.74,246.81 16965.39,423.44 16999.88,490.67 17068.74,520.14"/>
    </edge>

    <junction id="entry1" type="dead_end" x="3271.56" y="316.69" incLanes="" intLanes="" shape="3271.56,316.69 3274.67,317.42"/>
    <junction id="entry2" type="dead_end" x="8072.54" y="1151.50" incLanes="" intLanes="" shape="8072.54,1151.50 8075.72,1151.11"/>
    <junction id="entry3" type="dead_end" x="12924.30" y="109.01" incLanes="" intLanes="" shape="12924.30,109.01 12927.41,108.27"/>
    <junction id="entry4" type="dead_end" x="16996.17" y="246.52" incLanes="" intLanes="" shape="16996.17,246.52 16999.32,247.10"/>
    <junction id="exit1" type="dead_end" x="3155.63" y="282.78" incLanes="off1_0" intLanes="" shape="3152.61,281.71 3155.63,282.78"/>
    <junction id="exit2" type="dead_end" x="7956.35" y="1158.64" incLanes="off2_0" intLanes="" shape="7953.15,1158.64 7956.35,1158.64"/>
    <junction id="exit3" type="dead_end" x="12803.81" y="131.32" incLanes="off3_0" intLanes="" shape="12800.64,131.74 12803.81,131.32"/>
    <junction id="exit4" type="dead_end" x="16877.22" y="218.35" incLanes="off4_0" intLanes="" shape="16874.15,217.45 16877.22,218.35"/>
    <junction id="km00.0" type="dead_end" x="0.00" y="0.00" incLanes="" intLanes="" shape="0.00,0.00 0.34,-9.59"/>
    <junction id="km03.0" type="priority" x="2948.49" y="493.44" incLanes="main_00.0_0 main_00.0_1 main_00.0_2" intLanes=":km03.0_0_0 :km03.0_1_0 :km03.0_1_1 :km03.0_1_2" shape="2965.13,498.32 2967.83,489.10 2967.97,488.36 2968.28,485.17 2963.00,484.77 2959.06,484.60 2955.82,484.46 2952.61,484.13 2948.78,483.42 2943.67,482.11 2941.06,491.35">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km03.4" type="priority" x="3332.21" y="605.88" incLanes="on1_0 main_03.0_0 main_03.0_1 main_03.0_2" intLanes=":km03.4_0_0 :km03.4_1_0 :km03.4_1_1 :km03.4_1_2" shape="3330.29,605.30 3333.97,593.04 3332.91,592.72 3332.55,592.59 3332.19,592.44 3331.76,592.24 3331.19,591.96 3329.79,594.84 3330.07,595.25 3327.37,604.46">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km03.7" type="priority" x="3619.38" y="692.14" incLanes="main_03.4_0 main_03.4_1 main_03.4_2 main_03.4_3" intLanes=":km03.7_0_0 :km03.7_0_1 :km03.7_0_2" shape="3623.21,693.29 3625.98,684.10 3623.31,682.43 3621.90,680.40 3620.88,679.47 3619.23,678.73 3615.55,690.99">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="km08.0" type="priority" x="7830.85" y="1424.66" incLanes="main_03.7_0 main_03.7_1 main_03.7_2" intLanes=":km08.0_0_0 :km08.0_1_0 :km08.0_1_1 :km08.0_1_2" shape="7850.86,1423.44 7850.28,1413.86 7850.18,1413.19 7849.45,1410.07 7844.05,1411.47 7836.77,1413.65 7833.45,1414.41 7829.38,1414.94 7823.83,1415.21 7824.04,1424.81">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km08.4" type="priority" x="8229.87" y="1400.30" incLanes="on2_0 main_08.0_0 main_08.0_1 main_08.0_2" intLanes=":km08.4_0_0 :km08.4_1_0 :km08.4_1_1 :km08.4_1_2" shape="8228.82,1400.41 8227.54,1387.67 8226.24,1387.77 8225.79,1387.78 8225.33,1387.76 8224.78,1387.71 8224.03,1387.65 8223.77,1390.84 8223.76,1391.05 8224.35,1400.64">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km08.7" type="priority" x="8528.22" y="1370.53" incLanes="main_08.4_0 main_08.4_1 main_08.4_2 main_08.4_3" intLanes=":km08.7_0_0 :km08.7_0_1 :km08.7_0_2" shape="8532.27,1369.98 8530.97,1360.47 8527.96,1360.04 8526.95,1359.39 8525.93,1358.73 8524.67,1358.26 8522.92,1358.20 8524.19,1370.93">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="km13.0" type="priority" x="12714.81" y="413.47" incLanes="main_08.7_0 main_08.7_1 main_08.7_2" intLanes=":km13.0_0_0 :km13.0_1_0 :km13.0_1_1 :km13.0_1_2" shape="12731.67,410.36 12729.93,400.92 12729.71,400.16 12728.52,397.19 12723.72,399.21 12720.19,400.82 12717.29,402.15 12714.33,403.31 12710.66,404.42 12705.61,405.61 12707.60,415.00">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km13.4" type="priority" x="13108.06" y="340.91" incLanes="on3_0 main_13.0_0 main_13.0_1 main_13.0_2" intLanes=":km13.4_0_0 :km13.4_1_0 :km13.4_1_1 :km13.4_1_2" shape="13105.94,341.23 13104.01,328.58 13102.59,328.80 13102.09,328.87 13101.59,328.91 13100.99,328.94 13100.16,328.95 13100.19,332.15 13101.44,332.17 13101.73,332.20 13101.80,332.25 13101.64,332.32 13101.26,332.40 13103.00,341.84">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km13.7" type="priority" x="13404.47" y="295.61" incLanes="main_13.4_0 main_13.4_1 main_13.4_2 main_13.4_3" intLanes=":km13.7_0_0 :km13.7_0_1 :km13.7_0_2" shape="13408.30,295.16 13407.18,285.63 13404.01,285.17 13402.93,284.53 13401.85,283.90 13400.52,283.50 13398.69,283.54 13400.63,296.20">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="km17.0" type="priority" x="16681.92" y="440.75" incLanes="main_13.7_0 main_13.7_1 main_13.7_2" intLanes=":km17.0_0_0 :km17.0_1_0 :km17.0_1_1 :km17.0_1_2" shape="16698.16,444.58 16700.37,435.24 16700.47,434.46 16700.58,431.26 16695.31,431.17 16691.40,431.22 16688.17,431.26 16684.96,431.13 16681.10,430.69 16675.93,429.78 16674.07,439.20">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km17.4" type="priority" x="17071.05" y="532.57" incLanes="on4_0 main_17.0_0 main_17.0_1 main_17.0_2" intLanes=":km17.4_0_0 :km17.4_1_0 :km17.4_1_1 :km17.4_1_2" shape="17069.46,532.16 17072.70,519.77 17071.44,519.44 17071.01,519.31 17070.58,519.16 17070.06,518.96 17069.37,518.67 17068.11,521.61 17068.74,522.16 17066.53,531.50">
        <request index="0" response="0000" foes="0000" cont="0"/>
        <request index="1" response="0000" foes="0000" cont="0"/>
        <request index="2" response="0000" foes="0000" cont="0"/>
        <request index="3" response="0000" foes="0000" cont="0"/>
    </junction>
    <junction id="km17.7" type="priority" x="17361.25" y="608.47" incLanes="main_17.4_0 main_17.4_1 main_17.4_2 main_17.4_3" intLanes=":km17.7_0_0 :km17.7_0_1 :km17.7_0_2" shape="17365.04,609.53 17367.63,600.29 17364.90,598.66 17364.16,597.66 17363.41,596.66 17362.35,595.77 17360.67,595.09 17357.43,607.47">
        <request index="0" response="000" foes="000" cont="0"/>
        <request index="1" response="000" foes="000" cont="0"/>
        <request index="2" response="000" foes="000" cont="0"/>
    </junction>
    <junction id="km20.0" type="dead_end" x="19566.92" y="1256.65" incLanes="main_17.7_0 main_17.7_1 main_17.7_2" intLanes="" shape="19569.51,1247.40 19566.92,1256.65"/>

    <connection from="main_00.0" to="off1" fromLane="0" toLane="0" via=":km03.0_0_0" dir="R" state="M"/>
    <connection from="main_00.0" to="main_03.0" fromLane="0" toLane="0" via=":km03.0_1_0" dir="s" state="M"/>
    <connection from="main_00.0" to="main_03.0" fromLane="1" toLane="1" via=":km03.0_1_1" dir="s" state="M"/>
    <connection from="main_00.0" to="main_03.0" fromLane="2" toLane="2" via=":km03.0_1_2" dir="s" state="M"/>
    <connection from="main_03.0" to="main_03.4" fromLane="0" toLane="1" via=":km03.4_1_0" dir="s" state="M"/>
    <connection from="main_03.0" to="main_03.4" fromLane="1" toLane="2" via=":km03.4_1_1" dir="s" state="M"/>
    <connection from="main_03.0" to="main_03.4" fromLane="2" toLane="3" via=":km03.4_1_2" dir="s" state="M"/>
    <connection from="main_03.4" to="main_03.7" fromLane="1" toLane="0" via=":km03.7_0_0" dir="s" state="M"/>
    <connection from="main_03.4" to="main_03.7" fromLane="2" toLane="1" via=":km03.7_0_1" dir="s" state="M"/>
    <connection from="main_03.4" to="main_03.7" fromLane="3" toLane="2" via=":km03.7_0_2" dir="s" state="M"/>
    <connection from="main_03.7" to="off2" fromLane="0" toLane="0" via=":km08.0_0_0" dir="R" state="M"/>
    <connection from="main_03.7" to="main_08.0" fromLane="0" toLane="0" via=":km08.0_1_0" dir="s" state="M"/>
    <connection from="main_03.7" to="main_08.0" fromLane="1" toLane="1" via=":km08.0_1_1" dir="s" state="M"/>
    <connection from="main_03.7" to="main_08.0" fromLane="2" toLane="2" via=":km08.0_1_2" dir="s" state="M"/>
    <connection from="main_08.0" to="main_08.4" fromLane="0" toLane="1" via=":km08.4_1_0" dir="s" state="M"/>
    <connection from="main_08.0" to="main_08.4" fromLane="1" toLane="2" via=":km08.4_1_1" dir="s" state="M"/>
    <connection from="main_08.0" to="main_08.4" fromLane="2" toLane="3" via=":km08.4_1_2" dir="s" state="M"/>
    <connection from="main_08.4" to="main_08.7" fromLane="1" toLane="0" via=":km08.7_0_0" dir="s" state="M"/>
    <connection from="main_08.4" to="main_08.7" fromLane="2" toLane="1" via=":km08.7_0_1" dir="s" state="M"/>
    <connection from="main_08.4" to="main_08.7" fromLane="3" toLane="2" via=":km08.7_0_2" dir="s" state="M"/>
    <connection from="main_08.7" to="off3" fromLane="0" toLane="0" via=":km13.0_0_0" dir="R" state="M"/>
    <connection from="main_08.7" to="main_13.0" fromLane="0" toLane="0" via=":km13.0_1_0" dir="s" state="M"/>
    <connection from="main_08.7" to="main_13.0" fromLane="1" toLane="1" via=":km13.0_1_1" dir="s" state="M"/>
    <connection from="main_08.7" to="main_13.0" fromLane="2" toLane="2" via=":km13.0_1_2" dir="s" state="M"/>
    <connection from="main_13.0" to="main_13.4" fromLane="0" toLane="1" via=":km13.4_1_0" dir="s" state="M"/>
    <connection from="main_13.0" to="main_13.4" fromLane="1" toLane="2" via=":km13.4_1_1" dir="s" state="M"/>
    <connection from="main_13.0" to="main_13.4" fromLane="2" toLane="3" via=":km13.4_1_2" dir="s" state="M"/>
    <connection from="main_13.4" to="main_13.7" fromLane="1" toLane="0" via=":km13.7_0_0" dir="s" state="M"/>
    <connection from="main_13.4" to="main_13.7" fromLane="2" toLane="1" via=":km13.7_0_1" dir="s" state="M"/>
    <connection from="main_13.4" to="main_13.7" fromLane="3" toLane="2" via=":km13.7_0_2" dir="s" state="M"/>
    <connection from="main_13.7" to="off4" fromLane="0" toLane="0" via=":km17.0_0_0" dir="R" state="M"/>
    <connection from="main_13.7" to="main_17.0" fromLane="0" toLane="0" via=":km17.0_1_0" dir="s" state="M"/>
    <connection from="main_13.7" to="main_17.0" fromLane="1" toLane="1" via=":km17.0_1_1" dir="s" state="M"/>
    <connection from="main_13.7" to="main_17.0" fromLane="2" toLane="2" via=":km17.0_1_2" dir="s" state="M"/>
    <connection from="main_17.0" to="main_17.4" fromLane="0" toLane="1" via=":km17.4_1_0" dir="s" state="M"/>
    <connection from="main_17.0" to="main_17.4" fromLane="1" toLane="2" via=":km17.4_1_1" dir="s" state="M"/>
    <connection from="main_17.0" to="main_17.4" fromLane="2" toLane="3" via=":km17.4_1_2" dir="s" state="M"/>
    <connection from="main_17.4" to="main_17.7" fromLane="1" toLane="0" via=":km17.7_0_0" dir="s" state="M"/>
    <connection from="main_17.4" to="main_17.7" fromLane="2" toLane="1" via=":km17.7_0_1" dir="s" state="M"/>
    <connection from="main_17.4" to="main_17.7" fromLane="3" toLane="2" via=":km17.7_0_2" dir="s" state="M"/>
    <connection from="on1" to="main_03.4" fromLane="0" toLane="0" via=":km03.4_0_0" dir="s" state="M"/>
    <connection from="on2" to="main_08.4" fromLane="0" toLane="0" via=":km08.4_0_0" dir="s" state="M"/>
    <connection from="on3" to="main_13.4" fromLane="0" toLane="0" via=":km13.4_0_0" dir="s" state="M"/>
    <connection from="on4" to="main_17.4" fromLane="0" toLane="0" via=":km17.4_0_0" dir="s" state="M"/>

    <connection from=":km03.0_0" to="off1" fromLane="0" toLane="0" dir="R" state="M"/>
    <connection from=":km03.0_1" to="main_03.0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km03.0_1" to="main_03.0" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km03.0_1" to="main_03.0" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km03.4_0" to="main_03.4" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km03.4_1" to="main_03.4" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":km03.4_1" to="main_03.4" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":km03.4_1" to="main_03.4" fromLane="2" toLane="3" dir="s" state="M"/>
    <connection from=":km03.7_0" to="main_03.7" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km03.7_0" to="main_03.7" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km03.7_0" to="main_03.7" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km08.0_0" to="off2" fromLane="0" toLane="0" dir="R" state="M"/>
    <connection from=":km08.0_1" to="main_08.0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km08.0_1" to="main_08.0" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km08.0_1" to="main_08.0" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km08.4_0" to="main_08.4" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km08.4_1" to="main_08.4" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":km08.4_1" to="main_08.4" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":km08.4_1" to="main_08.4" fromLane="2" toLane="3" dir="s" state="M"/>
    <connection from=":km08.7_0" to="main_08.7" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km08.7_0" to="main_08.7" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km08.7_0" to="main_08.7" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km13.0_0" to="off3" fromLane="0" toLane="0" dir="R" state="M"/>
    <connection from=":km13.0_1" to="main_13.0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km13.0_1" to="main_13.0" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km13.0_1" to="main_13.0" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km13.4_0" to="main_13.4" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km13.4_1" to="main_13.4" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":km13.4_1" to="main_13.4" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":km13.4_1" to="main_13.4" fromLane="2" toLane="3" dir="s" state="M"/>
    <connection from=":km13.7_0" to="main_13.7" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km13.7_0" to="main_13.7" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km13.7_0" to="main_13.7" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km17.0_0" to="off4" fromLane="0" toLane="0" dir="R" state="M"/>
    <connection from=":km17.0_1" to="main_17.0" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km17.0_1" to="main_17.0" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km17.0_1" to="main_17.0" fromLane="2" toLane="2" dir="s" state="M"/>
    <connection from=":km17.4_0" to="main_17.4" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km17.4_1" to="main_17.4" fromLane="0" toLane="1" dir="s" state="M"/>
    <connection from=":km17.4_1" to="main_17.4" fromLane="1" toLane="2" dir="s" state="M"/>
    <connection from=":km17.4_1" to="main_17.4" fromLane="2" toLane="3" dir="s" state="M"/>
    <connection from=":km17.7_0" to="main_17.7" fromLane="0" toLane="0" dir="s" state="M"/>
    <connection from=":km17.7_0" to="main_17.7" fromLane="1" toLane="1" dir="s" state="M"/>
    <connection from=":km17.7_0" to="main_17.7" fromLane="2" toLane="2" dir="s" state="M"/>

</net>
