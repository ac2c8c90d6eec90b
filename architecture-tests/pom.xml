<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0"
         xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>io.retag</groupId>
    <artifactId>retag</artifactId>
    <version>0.2.0</version>
  </parent>
  <artifactId>retag-architecture-tests</artifactId>
  <description>Enforces the boundaries between the modules.</description>

  <dependencies>
    <dependency>
      <groupId>io.retag</groupId>
      <artifactId>retag-bootstrap</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit-junit6</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.retag</groupId>
      <artifactId>retag-spring-boot-starter</artifactId>
      <version>${project.version}</version>
      <type>pom</type>
      <scope>test</scope>
      <exclusions>
        <exclusion>
          <groupId>*</groupId>
          <artifactId>*</artifactId>
        </exclusion>
      </exclusions>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <configuration>
          <!-- The starter's jar would repeat the other modules' classes. -->
          <additionalClasspathElements>${project.basedir}/../spring-boot-starter/target/classes</additionalClasspathElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
