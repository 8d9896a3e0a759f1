export const GRAPH_TASK = 'cveLensResolve';
export const VERSIONS_TASK = 'cveLensVersions';

/** Gradle exits with 0 when it can't resolve a dependency, so the script reports those too. */
export const INIT_SCRIPT_TEXT = `
import org.gradle.api.artifacts.component.ProjectComponentIdentifier
import org.gradle.api.artifacts.result.ResolvedDependencyResult

// A project without a build script has no folder in the copy.
settingsEvaluated { settings ->
  def queue = [settings.rootProject]
  while (queue) { def next = queue.remove(0); next.projectDir.mkdirs(); queue.addAll(next.children) }
}

allprojects { project ->
  project.tasks.register('${GRAPH_TASK}') { task ->
    task.doLast {
      def edges = []
      def unresolved = []
      def configurations = project.configurations.toList() + project.buildscript.configurations.toList()
      configurations.findAll { it.canBeResolved }.each { configuration ->
        def result = configuration.incoming.resolutionResult
        result.allDependencies.each { edge ->
          if (!(edge instanceof ResolvedDependencyResult)) {
            unresolved << edge.requested.displayName
          } else if (!edge.constraint && edge.selected.id != result.root.id) {
            def module = edge.selected.moduleVersion
            edges << [
              configuration: configuration.name,
              from: edge.from.id == result.root.id ? null : edge.from.id.displayName,
              to: edge.selected.id.displayName,
              name: module.group + ':' + module.name,
              version: module.version,
              isProject: edge.selected.id instanceof ProjectComponentIdentifier,
            ]
          }
        }
      }
      def output = new File(System.getenv('RESULT_FILE'))
      def line = groovy.json.JsonOutput.toJson([script: project.buildFile.path, edges: edges, unresolved: unresolved])
      synchronized (project.gradle) { output.append(line + '\\n', 'UTF-8') }
    }
  }

  // Gradle offers each version in turn, as all are rejected.
  project.tasks.register('${VERSIONS_TASK}') { task ->
    task.doLast {
      def output = new File(System.getenv('RESULT_FILE'))
      def any = project.configurations.detachedConfiguration(project.dependencies.create(System.getenv('MODULE') + ':+'))
      any.resolutionStrategy.componentSelection.all { org.gradle.api.artifacts.ComponentSelection selection ->
        synchronized (project.gradle) { output.append(selection.candidate.version + '\\n', 'UTF-8') }
        selection.reject('It is only listed.')
      }
      any.incoming.resolutionResult.root
    }
  }
}
`;
