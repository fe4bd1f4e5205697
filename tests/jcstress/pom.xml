<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bromo</groupId><artifactId>races</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.openjdk.jcstress</groupId><artifactId>jcstress-core</artifactId><version>0.16</version></dependency>
    <!-- The last release of the samples. As sources, so that the newer harness can run them. -->
    <dependency>
      <groupId>org.openjdk.jcstress</groupId><artifactId>jcstress-samples</artifactId><version>0.11</version><classifier>sources</classifier>
    </dependency>
  </dependencies>
</project>
