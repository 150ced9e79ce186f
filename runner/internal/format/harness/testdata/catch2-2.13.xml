<?xml version="1.0" encoding="UTF-8"?>
<Catch name="b2">
  <Group name="b2">
    <TestCase name="Fibonacci" filename="b.cc" line="12">
      <BenchmarkResults name="small" samples="5" resamples="100" iterations="92" clockResolution="83.229" estimatedDuration="418140">
        <!--All values in nano seconds-->
        <mean value="453.233" lowerBound="440.322" upperBound="473.63" ci="0.95"/>
        <standardDeviation value="15.4341" lowerBound="12.2685" upperBound="16.9487" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>a line from the test <&>

      <BenchmarkResults name="a name that is much too long for the column of the console &lt;b> 20" samples="5" resamples="100" iterations="1" clockResolution="83.229" estimatedDuration="568800">
        <!--All values in nano seconds-->
        <mean value="51419.8" lowerBound="50918.8" upperBound="52752.2" ci="0.95"/>
        <standardDeviation value="894.649" lowerBound="232.131" upperBound="1175.59" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
      </BenchmarkResults>
      <Section name="deep" filename="b.cc" line="16">
