<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>dev.paimonscan</groupId>
  <artifactId>paimon-scan-parent</artifactId>
  <version>0.1.0</version>
  <packaging>pom</packaging>
  <description>Reads Apache Paimon tables through a native library</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0</url>
    </license>
  </licenses>

  <modules>
    <module>core</module>
    <module>arrow</module>
    <module>table</module>
    <module>tools</module>
    <module>../tests/s3proxy</module>
    <module>../tests/jvm</module>
    <module>../tests/stores</module>
    <module>../tests/catalogs</module>
  </modules>

  <properties>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>
    <maven.compiler.release>8</maven.compiler.release>
    <!-- The last Arrow release that runs on Java 8. -->
    <arrow.version>17.0.0</arrow.version>
    <hadoop.version>3.4.2</hadoop.version>
    <!-- Maven cannot resolve 2.1.1, whose parent POM is missing. The jars built with this run on it too. -->
    <paimon.version>2.1.0</paimon.version>
    <slf4j.version>1.7.36</slf4j.version>
    <!-- Flags for test JVMs that depend on the JDK. -->
    <test.jdk.flags/>
    <test.checks/>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.paimonscan</groupId>
        <artifactId>paimon-scan-core</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.paimonscan</groupId>
        <artifactId>paimon-scan-arrow</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.paimonscan</groupId>
        <artifactId>paimon-scan-table</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.paimon</groupId>
        <artifactId>paimon-bundle</artifactId>
        <version>${paimon.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-client-api</artifactId>
        <version>${hadoop.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.hadoop</groupId>
        <artifactId>hadoop-client-runtime</artifactId>
        <version>${hadoop.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.arrow</groupId>
        <artifactId>arrow-c-data</artifactId>
        <version>${arrow.version}</version>
      </dependency>
      <dependency>
        <groupId>org.apache.arrow</groupId>
        <artifactId>arrow-memory-unsafe</artifactId>
        <version>${arrow.version}</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-api</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
      <dependency>
        <groupId>org.slf4j</groupId>
        <artifactId>slf4j-nop</artifactId>
        <version>${slf4j.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <version>5.14.5</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
          <configuration>
            <!-- Else an older native library would not replace a newer one. -->
            <overwrite>true</overwrite>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.0</version>
          <configuration>
            <showWarnings>true</showWarnings>
            <compilerArgs>
              <!-- The lints left out are about the JDK and other people's jars. -->
              <arg>-Xlint:all,-options,-path,-classfile,-processing,-try</arg>
              <arg>-Werror</arg>
              <arg>-Xpkginfo:always</arg>
              <arg>-proc:none</arg>
            </compilerArgs>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.3</version>
          <configuration>
            <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC ${test.jdk.flags} ${test.checks}</argLine>
            <environmentVariables>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
            </environmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
      </plugins>
    </pluginManagement>
    <plugins>
      <!-- `mvn spotless:apply` formats, and `mvn spotless:check` checks. -->
      <plugin>
        <groupId>com.diffplug.spotless</groupId>
        <artifactId>spotless-maven-plugin</artifactId>
        <version>3.11.0</version>
        <configuration>
          <java>
            <googleJavaFormat>
              <version>1.28.0</version>
            </googleJavaFormat>
          </java>
        </configuration>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <profile>
      <id>modular-jdk</id>
      <activation>
        <jdk>[9,)</jdk>
      </activation>
      <properties>
        <test.jdk.flags>--add-opens=java.base/java.nio=ALL-UNNAMED</test.jdk.flags>
      </properties>
    </profile>
  </profiles>
</project>
