package io.retag.architecture;

import static com.tngtech.archunit.core.domain.JavaCall.Predicates.target;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.INTERFACES;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideInAnyPackage;
import static com.tngtech.archunit.core.domain.JavaClass.Predicates.resideOutsideOfPackage;
import static com.tngtech.archunit.core.domain.properties.HasName.Predicates.nameMatching;
import static com.tngtech.archunit.core.domain.properties.HasOwner.Predicates.With.owner;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;
import static com.tngtech.archunit.library.dependencies.SlicesRuleDefinition.slices;

import com.tngtech.archunit.core.importer.ImportOption;
import com.tngtech.archunit.junit.AnalyzeClasses;
import com.tngtech.archunit.junit.ArchTest;
import com.tngtech.archunit.lang.ArchRule;
import com.tngtech.archunit.library.Architectures;
import io.retag.application.concurrent.SystemScheduler;
import io.retag.application.port.TagStore;

@AnalyzeClasses(packages = "io.retag", importOptions = ImportOption.DoNotIncludeTests.class)
class BoundariesTest {
  private static final String DOMAIN = "io.retag.domain..";
  private static final String APPLICATION = "io.retag.application..";
  private static final String NULLNESS = "org.jspecify..";

  @ArchTest
  static final ArchRule dependenciesPointInwardAndAdaptersAreIndependent =
      Architectures.layeredArchitecture()
          .consideringOnlyDependenciesInLayers()
          .layer("domain")
          .definedBy(DOMAIN)
          .layer("application")
          .definedBy(APPLICATION)
          .layer("cli")
          .definedBy("io.retag.cli..")
          .layer("config")
          .definedBy("io.retag.config..")
          .layer("mysql")
          .definedBy("io.retag.mysql..")
          .layer("xxljob")
          .definedBy("io.retag.xxljob..")
          .layer("wiring")
          .definedBy("io.retag.wiring..")
          .layer("bootstrap")
          .definedBy("io.retag.bootstrap..")
          .layer("starter")
          .definedBy("io.retag.spring..")
          .ensureAllClassesAreContainedInArchitecture()
          .whereLayer("domain")
          .mayNotAccessAnyLayer()
          .whereLayer("application")
          .mayOnlyAccessLayers("domain")
          .whereLayer("cli")
          .mayOnlyBeAccessedByLayers("bootstrap")
          .whereLayer("config")
          .mayOnlyBeAccessedByLayers("wiring", "bootstrap", "starter")
          .whereLayer("mysql")
          .mayOnlyBeAccessedByLayers("wiring", "bootstrap")
          .whereLayer("wiring")
          .mayOnlyBeAccessedByLayers("bootstrap", "starter")
          .whereLayer("xxljob")
          .mayOnlyBeAccessedByLayers("bootstrap", "starter")
          .whereLayer("starter")
          .mayNotBeAccessedByAnyLayer()
          .whereLayer("bootstrap")
          .mayNotBeAccessedByAnyLayer();

  @ArchTest
  static final ArchRule domainDependsOnlyOnJdk =
      classes()
          .that()
          .resideInAPackage(DOMAIN)
          .should()
          .onlyDependOnClassesThat()
          .resideInAnyPackage(DOMAIN, "java..", NULLNESS);

  @ArchTest
  static final ArchRule domainUsesNoIoOrThreads =
      noClasses()
          .that()
          .resideInAPackage(DOMAIN)
          .should()
          .dependOnClassesThat()
          .haveNameMatching(
              "java\\.(io|net|sql|nio\\.file|nio\\.channels|util\\.concurrent)\\..*|java\\.lang\\.Thread");

  @ArchTest
  static final ArchRule domainReadsNoClock =
      noClasses()
          .that()
          .resideInAPackage(DOMAIN)
          .should()
          .callMethodWhere(
              target(nameMatching("now|currentTimeMillis|nanoTime"))
                  .and(target(owner(resideInAPackage("java..")))));

  @ArchTest
  static final ArchRule applicationDependsOnlyOnDomainJdkAndSlf4j =
      classes()
          .that()
          .resideInAPackage(APPLICATION)
          .should()
          .onlyDependOnClassesThat()
          .resideInAnyPackage(APPLICATION, DOMAIN, "java..", "org.slf4j", NULLNESS);

  @ArchTest
  static final ArchRule onlyMysqlAdapterUsesJdbc =
      noClasses()
          .that()
          .resideOutsideOfPackage("io.retag.mysql..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage("java.sql..", "javax.sql..", "com.mysql..", "org.apache.ibatis..");

  @ArchTest
  static final ArchRule packagesAreAcyclic =
      slices().matching("io.retag.(**)").should().beFreeOfCycles();

  @ArchTest
  static final ArchRule applicationGetsTimeAndThreadsFromScheduler =
      noClasses()
          .that()
          .resideInAPackage(APPLICATION)
          .and()
          .doNotBelongToAnyOf(SystemScheduler.class)
          .should()
          .callMethodWhere(
              target(
                      nameMatching(
                          "now|currentTimeMillis|nanoTime|sleep|parkNanos|start|ofPlatform|ofVirtual|runAsync|supplyAsync"))
                  .and(
                      target(
                          owner(
                              resideInAnyPackage(
                                  "java.lang..", "java.time..", "java.util.concurrent..")))));

  @ArchTest
  static final ArchRule onlyCommitterWritesTags =
      noClasses()
          .that()
          .resideOutsideOfPackages(
              "io.retag.application.commit", "io.retag.application.port", "io.retag.mysql..")
          .should()
          .dependOnClassesThat()
          .belongToAnyOf(TagStore.Transaction.class);

  @ArchTest
  static final ArchRule inboundAdaptersCallNoOutboundPort =
      noClasses()
          .that()
          .resideInAnyPackage("io.retag.cli..", "io.retag.xxljob..")
          .should()
          .dependOnClassesThat(resideInAPackage("io.retag.application.port").and(INTERFACES));

  @ArchTest
  static final ArchRule pipelineIsIndependentOfItsUseCases =
      classes()
          .that()
          .resideInAnyPackage(
              "io.retag.application.pipeline",
              "io.retag.application.throttle",
              "io.retag.application.concurrent")
          .should()
          .onlyDependOnClassesThat(
              resideOutsideOfPackage(APPLICATION)
                  .or(
                      resideInAnyPackage(
                          "..pipeline", "..throttle", "..concurrent", "..port", "..settings")));

  @ArchTest
  static final ArchRule onlyWiringAndStarterUseSpring =
      noClasses()
          .that()
          .resideOutsideOfPackages("io.retag.wiring..", "io.retag.spring..")
          .should()
          .dependOnClassesThat()
          .resideInAPackage("org.springframework..");

  @ArchTest
  static final ArchRule embeddableModulesUseNeitherLogbackNorPicocli =
      noClasses()
          .that()
          .resideOutsideOfPackages("io.retag.cli..", "io.retag.bootstrap..")
          .should()
          .dependOnClassesThat()
          .resideInAnyPackage("ch.qos.logback..", "picocli..");
}
