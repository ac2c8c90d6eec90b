package com.example;

import com.xxl.job.core.executor.impl.XxlJobSpringExecutor;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** An ordinary XXL-Job executor. It has no code for retag. */
@SpringBootApplication
public class ExecutorApplication {
  public static void main(String[] args) {
    SpringApplication.run(ExecutorApplication.class, args);
  }

  @Bean
  @ConfigurationProperties("executor")
  XxlJobSpringExecutor createExecutor() {
    return new XxlJobSpringExecutor();
  }
}
