<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.paimonscan</groupId>
    <artifactId>paimon-scan-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>paimon-scan-arrow</artifactId>
  <description>A scan as an Arrow Java ArrowReader</description>

  <dependencies>
    <dependency>
      <groupId>dev.paimonscan</groupId>
      <artifactId>paimon-scan-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.apache.arrow</groupId>
      <artifactId>arrow-c-data</artifactId>
      <scope>provided</scope>
    </dependency>
  </dependencies>
</project>
