import { unescape } from 'node:querystring';
import { LensError } from '../../base/errors';
import { findIds } from '../../model/ids';
import { failedScan, isNonEmptyText, parseAs, type ReportedFinding, type ReportFormat } from './format';
import { packageOfPurl } from '../../ecosystems/purl';
import { anyTool, cvssOfEntry, findDialect, type SarifEntry } from './sarifDialects';
import { type SarifLocation, type SarifResult, type Run, SarifSchema } from './sarifSchema';
import { isObject } from '../../base/validate';

function toolName(run: Run): string {
  const name = run.tool.driver.name?.toLowerCase() ?? 'sarif';
  // Grype's early GitHub action called itself "Anchore Container Vulnerability Report".
  return name.startsWith('anchore container') ? 'grype' : name;
}

function readResults({ tool, results }: Run): SarifEntry[] {
  const { rules } = tool.driver;
  const rulesById = new Map(rules.map((rule) => [rule.id, rule]));
  return (results ?? []).map((result) => {
    const rule = rulesById.get(result.ruleId ?? result.rule?.id) ?? rules[result.ruleIndex ?? -1];
    const ruleId = result.ruleId ?? result.rule?.id ?? rule?.id ?? 'unnamed advisory';
    return { ruleId, message: result.message?.text ?? '', rule, result };
  });
}

function scansDependencies(run: Run): boolean {
  return (
    findDialect(toolName(run)) !== undefined ||
    run.tool.driver.rules.some(({ id = '' }) => findIds(id).length > 0) ||
    readResults(run).some(anyTool)
  );
}

/** Lines are left out: scanners give line 1 when they don't know, so the lockfile is asked instead. */
function readLocation(location: SarifLocation | undefined, run: Run): Partial<ReportedFinding> {
  const { uri, index = -1 } = location?.physicalLocation?.artifactLocation ?? {};
  const artifact = run.artifacts[index];
  // The first version of Dependency-Track's template has the package URL in place of a file.
  if (uri?.startsWith('pkg:')) {
    return { ...packageOfPurl(uri) };
  }
  // Dependency-Check puts a lockfile's package into the query.
  const path = (uri ?? artifact?.location?.uri)
    ?.replace(/^file:\/*(?=\/)|\?.*/gs, '')
    .replace(/^\/(?=[a-z]:)/i, '');
  return {
    target: path && unescape(path),
    ...packageOfPurl(location?.logicalLocations?.[0]?.fullyQualifiedName ?? artifact?.properties?.id1),
  };
}

function readSuppression({ suppressions }: SarifResult): string | undefined {
  const isAccepted =
    suppressions.length > 0 && suppressions.every(({ status = 'accepted' }) => status === 'accepted');
  return isAccepted ? (suppressions[0]?.justification ?? 'suppressed') : undefined;
}

function readRun(run: Run): ReportedFinding[] {
  const failure = run.invocations.find(({ executionSuccessful }) => executionSuccessful === false);
  if (failure || !run.results) {
    throw failedScan(
      failure?.toolExecutionNotifications?.[0]?.message?.text ?? 'the tool did not finish its run',
    );
  }
  const scanner = toolName(run);
  const dialect = findDialect(scanner) ?? anyTool;
  return readResults(run)
    .filter(
      ({ result: { kind, baselineState } }) =>
        kind !== 'pass' && kind !== 'notApplicable' && baselineState !== 'absent',
    )
    .flatMap((entry) => {
      const { result, rule, message } = entry;
      const details = dialect(entry);
      if (!details) {
        return [];
      }
      return (result.locations.length > 0 ? result.locations : [undefined]).map((location) => ({
        scanner,
        image: run.properties?.imageName,
        severity: result.properties?.severity ?? result.properties?.cvssv3_baseSeverity,
        cvss: cvssOfEntry(entry),
        title: rule?.shortDescription?.text,
        description: rule?.fullDescription?.text ?? message,
        url: rule?.helpUri,
        suppressed: readSuppression(result),
        ...details,
        ...readLocation(location, run),
      }));
    });
}

/** A run can succeed although the tool gave up on a file. */
function runErrors({ invocations }: Run): string[] {
  return invocations
    .flatMap(({ toolExecutionNotifications = [] }) => toolExecutionNotifications)
    .filter(({ level }) => level === 'error')
    .map(({ message }) => message?.text ?? 'the tool gave no reason');
}

export const sarif: ReportFormat = {
  recognizes: (document) =>
    isObject(document) &&
    'runs' in document &&
    ((isNonEmptyText(document.version) && /^\d/.test(document.version)) || isNonEmptyText(document.$schema)),

  read(document) {
    if (!isObject(document) || !Array.isArray(document.runs) || document.runs.length === 0) {
      throw new LensError(
        'bad-input',
        'This SARIF file has no runs, so it records no scan. Run the scanner again.',
      );
    }
    const { runs } = parseAs(SarifSchema, document, 'SARIF');
    const scans = runs.filter(scansDependencies);
    if (scans.length === 0) {
      return { code: 'report-not-a-dependency-scan', items: [...new Set(runs.map(toolName))] };
    }
    return { findings: scans.flatMap(readRun), failed: scans.flatMap(runErrors) };
  },
};
