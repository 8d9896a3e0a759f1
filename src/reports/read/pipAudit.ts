import * as v from 'valibot';
import { advisoryId, reportList, parseAs, type ReportFormat, text, texts } from './format';
import { isObject } from '../../base/validate';

const DependenciesSchema = v.array(
  v.object({
    name: v.string(),
    version: text,
    skip_reason: text,
    vulns: reportList(v.object({ id: advisoryId, aliases: texts, fix_versions: texts, description: text })),
  }),
);

/** Before 2.0 the list was the whole document. */
function dependencyList(document: unknown): unknown {
  return isObject(document) ? document.dependencies : document;
}

export const pipAudit: ReportFormat = {
  recognizes(document) {
    const dependencies = dependencyList(document);
    return (
      Array.isArray(dependencies) &&
      (dependencies.length === 0
        ? !isObject(document) || Object.keys(document).every((key) => ['dependencies', 'fixes'].includes(key))
        : dependencies.some((entry) => isObject(entry) && ('vulns' in entry || 'skip_reason' in entry)))
    );
  },

  read(document) {
    const dependencies = parseAs(DependenciesSchema, dependencyList(document), 'pip-audit');
    return {
      findings: dependencies.flatMap(({ name, version, vulns }) =>
        vulns.map(({ id, aliases, fix_versions: fixedVersions, description }) => ({
          scanner: 'pip-audit',
          ids: [id, ...aliases],
          name,
          version,
          ecosystem: 'PyPI',
          fixedVersions,
          description,
        })),
      ),
      unchecked: dependencies.filter((entry) => entry.skip_reason).map(({ name }) => name),
    };
  },
};
