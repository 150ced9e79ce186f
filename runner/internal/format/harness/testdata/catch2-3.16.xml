<?xml version="1.0" encoding="UTF-8"?>
<Catch2TestRun name="b3" rng-seed="4038697106" xml-format-version="3" catch2-version="3.16.0">
  <TestCase name="Other, with a name that is so long that the console must wrap it onto a second line" filename="b.cc" line="18">
    <BenchmarkResults name="small" samples="5" resamples="100" iterations="68" clockResolution="56.2306" estimatedDuration="281180">
      <!-- All values in nano seconds -->
      <mean value="469.465" lowerBound="463.544" upperBound="480.738" ci="0.95"/>
      <standardDeviation value="10.1552" lowerBound="0.99098" upperBound="13.3425" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="1"/>
    </BenchmarkResults>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <TestCase name="Fibonacci" filename="b.cc" line="12">
    <BenchmarkResults name="small" samples="5" resamples="100" iterations="93" clockResolution="56.2306" estimatedDuration="281325">
      <!-- All values in nano seconds -->
      <mean value="361.295" lowerBound="344.819" upperBound="374.366" ci="0.95"/>
      <standardDeviation value="18.4631" lowerBound="13.8391" upperBound="20.4704" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>a line from the test <&>

    <BenchmarkResults name="a name that is much too long for the column of the console &lt;b> 20" samples="5" resamples="100" iterations="2" clockResolution="56.2306" estimatedDuration="525800">
      <!-- All values in nano seconds -->
      <mean value="35167.5" lowerBound="34536.6" upperBound="35706.3" ci="0.95"/>
      <standardDeviation value="721.704" lowerBound="493.917" upperBound="914.884" ci="0.95"/>
      <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
    </BenchmarkResults>
    <Section name="deep" filename="b.cc" line="16">
      <BenchmarkResults name="small" samples="5" resamples="100" iterations="28" clockResolution="56.2306" estimatedDuration="286020">
        <!-- All values in nano seconds -->
        <mean value="1252.15" lowerBound="1180.69" upperBound="1280.98" ci="0.95"/>
        <standardDeviation value="48.8421" lowerBound="25.9793" upperBound="66.2237" ci="0.95"/>
        <outliers variance="0.16" lowMild="0" lowSevere="0" highMild="0" highSevere="0"/>
      </BenchmarkResults>
      <OverallResults successes="0" failures="0" expectedFailures="0" skipped="false"/>
    </Section>
    <OverallResult success="true" skips="0"/>
  </TestCase>
  <OverallResults successes="0" failures="0" expectedFailures="0" skips="0"/>
  <OverallResultsCases successes="2" failures="0" expectedFailures="0" skips="0"/>
</Catch2TestRun>
