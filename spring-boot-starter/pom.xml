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
  <artifactId>retag-spring-boot-starter</artifactId>
  <description>Runs retag's jobs in a Spring Boot application.</description>

  <properties>
    <spring-boot.version>4.2.1</spring-boot.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.mysql</groupId>
      <artifactId>mysql-connector-j</artifactId>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
    </dependency>

    <!-- Bundled, so a host does not inherit them. -->
    <dependency>
      <groupId>io.retag</groupId>
      <artifactId>retag-wiring</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>
    <dependency>
      <groupId>io.retag</groupId>
      <artifactId>retag-adapter-xxljob</artifactId>
      <version>${project.version}</version>
      <optional>true</optional>
    </dependency>

    <!-- The host's. -->
    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-autoconfigure</artifactId>
      <version>${spring-boot.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>io.micrometer</groupId>
      <artifactId>micrometer-core</artifactId>
      <scope>provided</scope>
    </dependency>

    <dependency>
      <groupId>org.springframework.boot</groupId>
      <artifactId>spring-boot-test</artifactId>
      <version>${spring-boot.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.retag</groupId>
      <artifactId>retag-adapter-mysql</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.testcontainers</groupId>
      <artifactId>testcontainers-mysql</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <!-- Otherwise a second build would shade the shaded jar. -->
          <forceCreation>true</forceCreation>
        </configuration>
      </plugin>
      <plugin>
        <!-- Relocated libraries neither conflict with the host's versions nor trigger its auto-configurations. -->
        <artifactId>maven-shade-plugin</artifactId>
        <executions>
          <execution>
            <goals>
              <goal>shade</goal>
            </goals>
            <configuration>
              <createDependencyReducedPom>false</createDependencyReducedPom>
              <artifactSet>
                <includes>
                  <include>io.retag:*</include>
                  <include>org.mybatis:*</include>
                  <include>com.zaxxer:*</include>
                  <include>com.github.jsqlparser:*</include>
                  <include>com.google.code.gson:*</include>
                  <include>tools.jackson.core:*</include>
                  <include>commons-io:*</include>
                  <include>org.apache.commons:*</include>
                  <include>org.snakeyaml:*</include>
                  <include>com.dynatrace.hash4j:*</include>
                  <include>dev.failsafe:*</include>
                </includes>
              </artifactSet>
              <relocations>
                <relocation><pattern>org.apache.ibatis</pattern><shadedPattern>retag.shaded.org.apache.ibatis</shadedPattern></relocation>
                <relocation><pattern>com.zaxxer.hikari</pattern><shadedPattern>retag.shaded.com.zaxxer.hikari</shadedPattern></relocation>
                <relocation><pattern>net.sf.jsqlparser</pattern><shadedPattern>retag.shaded.net.sf.jsqlparser</shadedPattern></relocation>
                <relocation><pattern>com.google.gson</pattern><shadedPattern>retag.shaded.com.google.gson</shadedPattern></relocation>
                <relocation><pattern>tools.jackson</pattern><shadedPattern>retag.shaded.tools.jackson</shadedPattern></relocation>
                <relocation><pattern>org.apache.commons.io</pattern><shadedPattern>retag.shaded.org.apache.commons.io</shadedPattern></relocation>
                <relocation><pattern>org.apache.commons.text</pattern><shadedPattern>retag.shaded.org.apache.commons.text</shadedPattern></relocation>
                <relocation><pattern>org.apache.commons.lang3</pattern><shadedPattern>retag.shaded.org.apache.commons.lang3</shadedPattern></relocation>
                <relocation><pattern>org.snakeyaml.engine</pattern><shadedPattern>retag.shaded.org.snakeyaml.engine</shadedPattern></relocation>
                <relocation><pattern>com.dynatrace.hash4j</pattern><shadedPattern>retag.shaded.com.dynatrace.hash4j</shadedPattern></relocation>
                <relocation><pattern>dev.failsafe</pattern><shadedPattern>retag.shaded.dev.failsafe</shadedPattern></relocation>
              </relocations>
              <filters>
                <filter>
                  <artifact>*:*</artifact>
                  <excludes>
                    <exclude>**/module-info.class</exclude>
                    <exclude>META-INF/MANIFEST.MF</exclude>
                    <exclude>META-INF/maven/**</exclude>
                    <exclude>META-INF/services/**</exclude>
                    <exclude>META-INF/versions/**</exclude>
                    <exclude>META-INF/proguard/**</exclude>
                    <exclude>rr/**</exclude>
                    <exclude>META-INF/native-image/**</exclude>
                    <exclude>io/retag/xxljob/standalone/**</exclude>
                  </excludes>
                </filter>
              </filters>
              <transformers>
                <transformer implementation="org.apache.maven.plugins.shade.resource.ApacheNoticeResourceTransformer">
                  <projectName>retag</projectName>
                </transformer>
              </transformers>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
