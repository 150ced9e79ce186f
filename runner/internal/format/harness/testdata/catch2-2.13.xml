<?xml version="1.0" encoding="UTF-8"?>
<Catch name="b2">
  <Group name="b2">
    <TestCase name="Fibonacci" filename="b.cc" line="12">
      <BenchmarkResults name="small" samples="5" resamples="100" iterations="145" clockResolution="80.4296" estimatedDuration="402375">
        <!--All values in nano seconds-->
        <mean value="328.283" lowerBound="324.415" upperBound="339.512" ci="0.95"/>
        <standardDeviation value="7.82772" lowerBound="0.773701" upperBound="9.96534" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>a line from the test <&>

      <BenchmarkResults name="a name that is much too long for the column of the console &lt;b> 20" samples="5" resamples="100" iterations="1" clockResolution="80.4296" estimatedDuration="638570">
        <!--All values in nano seconds-->
        <mean value="58455.2" lowerBound="57554" upperBound="59124.2" ci="0.95"/>
        <standardDeviation value="979.283" lowerBound="101.509" upperBound="1251.59" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <Section name="deep" filename="b.cc" line="16">
        <BenchmarkResults name="small" samples="5" resamples="100" iterations="17" clockResolution="80.4296" estimatedDuration="406895">
          <!--All values in nano seconds-->
          <mean value="1682.04" lowerBound="1619.13" upperBound="1799.87" ci="0.95"/>
          <standardDeviation value="88.8823" lowerBound="30.4975" upperBound="121.207" ci="0.95"/>
          <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="1" highSevere="0"/>
        </BenchmarkResults>
        <OverallResults successes="0" failures="0" expectedFailures="0"/>
      </Section>
      <OverallResult success="true"/>
    </TestCase>
    <TestCase name="Other, with a name that is so long that the console must wrap it onto a second line" filename="b.cc" line="18">
      <BenchmarkResults name="small" samples="5" resamples="100" iterations="70" clockResolution="80.4296" estimatedDuration="403550">
        <!--All values in nano seconds-->
        <mean value="497.34" lowerBound="488.957" upperBound="513.049" ci="0.95"/>
        <standardDeviation value="14.8209" lowerBound="0.794882" upperBound="19.5748" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="1" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <OverallResult success="true"/>
    </TestCase>
    <OverallResults successes="0" failures="0" expectedFailures="0"/>
    <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
  </Group>
  <OverallResults successes="0" failures="0" expectedFailures="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0"/>
</Catch>
