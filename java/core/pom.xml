<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>dev.paimonscan</groupId>
    <artifactId>paimon-scan-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>paimon-scan-core</artifactId>
  <description>The worker's facade and the native library, with no dependencies</description>

  <properties>
    <!-- Holds a folder for each platform, as packaging/natives lays it out. Maven runs no cargo. -->
    <paimonscan.natives>${project.basedir}/../../target/natives</paimonscan.natives>
  </properties>

  <build>
    <resources>
      <resource>
        <directory>${paimonscan.natives}</directory>
        <targetPath>dev/paimonscan/natives</targetPath>
        <excludes>
          <exclude>*.txt</exclude>
        </excludes>
      </resource>
      <!-- The licences of what is in the libraries. -->
      <resource>
        <directory>${paimonscan.natives}</directory>
        <targetPath>META-INF</targetPath>
        <includes>
          <include>*.txt</include>
        </includes>
      </resource>
    </resources>
  </build>
</project>
