/** Tests, the build's own plugins, code generators and linters. */
const DEVELOPMENT =
  /^(test|kapt|ksp|lint|detekt|ktlint|checkstyle|pmd|spotbugs|jacoco|errorprone|jmh)|^(classpath|developmentOnly|annotationProcessor)$|Test|AnnotationProcessor/;

/** Whether what a configuration or source set has stays out of the product. */
export function isDevelopment(configuration: string): boolean {
  return DEVELOPMENT.test(configuration);
}
