<project>
  <modelVersion>4.0.0</modelVersion>
  <groupId>bromo</groupId><artifactId>races</artifactId><version>1</version>
  <dependencies>
    <dependency><groupId>org.openjdk.jcstress</groupId><artifactId>jcstress-core</artifactId><version>0.16</version></dependency>
  </dependencies>
</project>
