package io.retag.spring;

import com.xxl.job.core.executor.XxlJobExecutor;
import com.xxl.job.core.handler.IJobHandler;
import io.retag.domain.mistake.Mistakes;
import io.retag.wiring.HostedJob;
import io.retag.xxljob.handler.RefreshJobHandler;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.util.ReflectionUtils;

/** Registers each job's handler with the host's executors, before they start. */
final class XxlJobHandlerRegistrar implements SmartInitializingSingleton {
  private static final Logger LOG = LoggerFactory.getLogger(XxlJobHandlerRegistrar.class);

  private final List<RefreshJobHandler> handlers = new ArrayList<>();

  XxlJobHandlerRegistrar(EmbeddedJobs jobs, List<XxlJobExecutor> executors) {
    if (executors.isEmpty()) {
      LOG.info("The context has no XxlJobExecutor bean, so retag registers no handler");
      return;
    }
    jobs.getJobs().requireDistinctHandlers();
    // The method was renamed in xxl-job-core 3.3, and is static before 3.4.1.
    Method register =
        Stream.of("registryJobHandler", "registJobHandler")
            .flatMap(name ->
                Stream.ofNullable(
                    ReflectionUtils.findMethod(
                        XxlJobExecutor.class, name, String.class, IJobHandler.class)))
            .findFirst()
            .orElseThrow(() ->
                new Mistakes(
                    "this version of xxl-job-core is not supported. Use one from 2.4.0 to 3.5."));
    for (HostedJob job : jobs.getJobs().jobs()) {
      RefreshJobHandler handler =
          new RefreshJobHandler(
              job.getInitialSettings().handlerName(), jobs.getRefresh(job.getName()));
      executors.forEach(
          executor -> ReflectionUtils.invokeMethod(register, executor, handler.getName(), handler));
      jobs.addCloseTask(handler::close);
      handlers.add(handler);
    }
  }

  @Override
  public void afterSingletonsInstantiated() {
    handlers.forEach(RefreshJobHandler::startPolling);
  }
}
