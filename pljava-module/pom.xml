<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>org.pgscd</groupId>
    <artifactId>pgscd</artifactId>
    <version>4.0.0</version>
  </parent>

  <artifactId>pljava-module</artifactId>
  <description>The engine. It runs inside the server, so it depends on the JDK alone.</description>
</project>
