package com.example;

import com.xxl.job.core.context.XxlJobHelper;
import com.xxl.job.core.executor.impl.XxlJobSpringExecutor;
import com.xxl.job.core.handler.annotation.XxlJob;
import org.apache.ibatis.annotations.Mapper;
import org.apache.ibatis.annotations.Select;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.context.annotation.Bean;

/** A host with a handler and a mapper of its own. */
@SpringBootApplication
public class HostApplication {
  @Mapper
  public interface UserMapper {
    @Select("SELECT COUNT(tag_json) FROM user_tag")
    long countTaggedUsers();
  }

  private final UserMapper users;

  HostApplication(UserMapper users) {
    this.users = users;
  }

  public static void main(String[] args) {
    SpringApplication.run(HostApplication.class, args);
  }

  @Bean
  @ConfigurationProperties("executor")
  static XxlJobSpringExecutor createExecutor() {
    return new XxlJobSpringExecutor();
  }

  @XxlJob("countTaggedUsers")
  public void countTaggedUsers() {
    XxlJobHelper.handleSuccess(users.countTaggedUsers() + " tagged users");
  }
}
