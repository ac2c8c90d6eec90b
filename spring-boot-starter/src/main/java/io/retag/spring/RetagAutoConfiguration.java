package io.retag.spring;

import com.xxl.job.core.executor.XxlJobExecutor;
import io.micrometer.core.instrument.MeterRegistry;
import io.retag.config.ConfigSource;
import io.retag.domain.mistake.Mistakes;
import io.retag.wiring.HostedJobs;
import io.retag.wiring.MeteredRefresh;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.io.ApplicationResourceLoader;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Lazy;
import org.springframework.core.env.Environment;
import org.springframework.core.io.Resource;

/**
 * Hosts the jobs of {@code retag.config}. The optional libraries appear only in the nested classes.
 */
@AutoConfiguration
public final class RetagAutoConfiguration {
  /** The host needs the rest of its heap. */
  private static final int HEAP_DIVISOR = 4;

  @Bean
  @Lazy(false)
  EmbeddedJobs retagJobs(
      ApplicationContext context, ObjectProvider<EmbeddedJobs.Decorator> decorator) {
    List<ConfigSource> sources =
        Binder.get(context.getEnvironment())
            .bind("retag.config", Bindable.listOf(String.class))
            .orElse(List.of())
            .stream()
            .map(location -> createSource(location, context))
            .toList();
    return new EmbeddedJobs(
        context,
        HostedJobs.load(sources, Runtime.getRuntime().maxMemory() / HEAP_DIVISOR),
        decorator.getIfAvailable(() -> (job, _) -> job));
  }

  private static ConfigSource createSource(String location, ApplicationContext context) {
    Resource resource =
        ApplicationResourceLoader.get(context.getClassLoader()).getResource(location);
    if (!resource.exists()) {
      throw new Mistakes(
          "retag.config",
          "%s does not exist. Write classpath:NAME for a resource, or the path of a file."
              .formatted(location));
    }
    return new ConfigSource(
        location,
        Objects.toString(resource.getFilename(), location),
        resource::getInputStream,
        Map.of(),
        name -> findProperty(context.getEnvironment(), name));
  }

  private static @Nullable String findProperty(Environment environment, String name) {
    try {
      String value = environment.getProperty(name);
      // Spring would take the "$user" of a SQL string for the variable USER.
      boolean isCaseVariant =
          name.matches("[a-z]+")
              && value != null
              && value.equals(System.getenv(name.toUpperCase(Locale.ROOT)));
      return isCaseVariant ? System.getenv(name) : value;
    } catch (IllegalArgumentException _) {
      // Spring's message quotes the value, which may hold a password.
      throw new Mistakes(
          "reads the property %s, whose own placeholder cannot be resolved. Set what that names."
              .formatted(name));
    }
  }

  @Bean
  RetagJobLauncher retagJobLauncher(EmbeddedJobs jobs) {
    return new RetagJobLauncher(jobs);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static final class MetricsConfiguration {
    @Bean
    EmbeddedJobs.Decorator retagMetrics(ObjectProvider<MeterRegistry> registries) {
      return (job, jobs) -> {
        MeterRegistry registry = registries.getIfUnique();
        return registry == null ? job : MeteredRefresh.of(job, jobs, registry);
      };
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(XxlJobExecutor.class)
  static final class XxlJobConfiguration {
    @Bean
    @Lazy(false)
    XxlJobHandlerRegistrar retagHandlerRegistrar(
        EmbeddedJobs jobs, ObjectProvider<XxlJobExecutor> executors) {
      return new XxlJobHandlerRegistrar(jobs, executors.stream().toList());
    }
  }
}
