<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <!-- No module of its parent, since its tests need a finished dist/. packaging/verify compiles it without Maven. -->
  <parent>
    <groupId>dev.paimonscan</groupId>
    <artifactId>paimon-scan-parent</artifactId>
    <version>0.1.0</version>
    <relativePath>../../java/pom.xml</relativePath>
  </parent>

  <artifactId>paimon-scan-verifier</artifactId>
  <description>Checks built artifacts</description>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
  </properties>

  <build>
    <plugins>
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <configuration>
          <java>
            <includes>
              <include>src/**/*.java</include>
              <include>probes/*.java</include>
            </includes>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
