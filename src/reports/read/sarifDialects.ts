import { isDependencyFile, kindOfFile } from '../../ecosystems/dependencyFiles';
import { distinctIds, findIds } from '../../model/ids';
import { type ReportedFinding, splitVersions } from './format';
import { reportedEcosystem, type Package, packageOfPurl, splitPackage } from '../../ecosystems/purl';
import type { SarifResult, SarifRule } from './sarifSchema';
import { preferredCvss } from './scores';

// SARIF has no place for a package, so each scanner writes it into its messages in its own way.

export interface SarifEntry {
  readonly ruleId: string;
  readonly message: string;
  readonly rule: SarifRule | undefined;
  readonly result: SarifResult;
}

type Details = Omit<ReportedFinding, 'scanner'>;

/** Returns undefined for a result that is not about a vulnerable dependency. */
type Dialect = (entry: SarifEntry) => Details | undefined;

/** The `Name: value` lines of the rule's help and of the message. A rule can serve several packages, so the message wins. */
function messageFields({ message, rule }: SarifEntry): Map<string | undefined, string | undefined> {
  const lines = `${rule?.help?.text ?? ''}\n${message}`.matchAll(
    /^(Package|(?:Installed |Fix |Fixed )?Version|Severity|Type):? (.*)$/gm,
  );
  return new Map([...lines].map(([, name, value]) => [name, value?.trim() || undefined]));
}

/** A rule can list several packages, of which the message then names one. */
function packageFromPurl({ message, rule }: SarifEntry): Package | undefined {
  const purls = rule?.properties?.purls ?? [];
  return packageOfPurl(/^[ \t]*Package *: *(pkg:\S+)/m.exec(message)?.[1] ?? purls[0]);
}

/** @param placeholders What the scanner writes as `security-severity` when it has a severity but no score. */
export function cvssOfEntry(
  { rule, result }: SarifEntry,
  placeholders: readonly number[] = [],
): number | undefined {
  const [ofRule, ofResult] = [rule?.properties, result.properties];
  const general = ofRule?.['security-severity'];
  return preferredCvss([
    { score: placeholders.some((each) => each === general) ? undefined : general },
    { version: '2', score: ofRule?.cvssv2_score ?? ofResult?.cvssv2_score },
    {
      version: '3',
      score: ofRule?.cvssv3_baseScore ?? ofResult?.cvssv3_baseScore ?? ofResult?.cvssV3BaseScore,
    },
    { version: '4', score: ofRule?.cvssv40_baseScore },
  ]);
}

function fromFields(entry: SarifEntry, ids: string[]): Details {
  const fields = messageFields(entry);
  const purl = packageFromPurl(entry);
  return {
    ids,
    name: purl?.name ?? fields.get('Package'),
    version: fields.get('Installed Version') ?? fields.get('Version') ?? purl?.version,
    purl: purl?.purl,
    ecosystem: purl?.ecosystem ?? reportedEcosystem(fields.get('Type')),
    fixedVersions: splitVersions(fields.get('Fixed Version') ?? fields.get('Fix Version')),
    severity: fields.get('Severity'),
  };
}

/** A linter's message may cite a CVE too, but not on a package or a dependency file other than a workflow. */
function citedIds({ message, rule, result }: SarifEntry): string[] {
  const isOnDependencies = result.locations.some(({ physicalLocation, logicalLocations }) => {
    const file = physicalLocation?.artifactLocation?.uri ?? '';
    const isPackage = logicalLocations?.[0]?.fullyQualifiedName?.startsWith('pkg:') === true;
    return isPackage || (isDependencyFile(file, false) && !kindOfFile(file)?.isLinted);
  });
  const texts = [message, rule?.shortDescription?.text, ...(rule?.properties?.tags ?? [])];
  return isOnDependencies ? distinctIds(texts.join(' ')) : [];
}

/** For any other tool, a result counts if it names an advisory, or has a package URL. */
export const anyTool: Dialect = (entry) => {
  const [match] = findIds(entry.ruleId);
  const ids = match ? [match.id] : [entry.ruleId, ...citedIds(entry)];
  return match || ids.length > 1 || packageFromPurl(entry) ? fromFields(entry, ids) : undefined;
};

/** Its secrets and misconfigurations name no package. Old versions put the severity into the rule's id. */
const trivy: Dialect = (entry) => {
  const id = findIds(entry.ruleId)[0]?.id;
  const details = fromFields(entry, [id ?? entry.ruleId.replace(/^\[\w+\] /, '')]);
  return (id ?? details.name) ? { ...details, cvss: cvssOfEntry(entry, [9.5, 8, 5.5, 2]) } : undefined;
};

/** Its rule ids are the advisory's id and the package's name, joined by a dash. */
const grype: Dialect = (entry) => {
  const named = /^Vulnerability (\S+)$/m.exec(entry.rule?.help?.text ?? '')?.[1];
  const id = named ?? findIds(entry.ruleId)[0]?.id ?? entry.ruleId;
  const details = fromFields(entry, [id]);
  return {
    ...details,
    version: /(?: at|,) version (\S+)/.exec(entry.message)?.[1] ?? details.version,
    cvss: cvssOfEntry(entry, [9, 7, 4, 1]),
    image: /\bin image (\S+)/.exec(entry.message)?.[1],
  };
};

const osvScanner: Dialect = ({ ruleId, message, rule }) => {
  const affected = splitPackage(/^Package '([^']+)'/.exec(message)?.[1] ?? '');
  const fixes = (rule?.help?.text ?? '').split('### Fixed Versions')[1] ?? '';
  return {
    ids: [ruleId, ...(rule?.deprecatedIds ?? []), ...distinctIds(message)],
    ...affected,
    fixedVersions: fixes
      .split('\n')
      .map((row) => row.split('|').map((cell) => cell.trim()))
      .flatMap(([, , name, versions]) => (name === affected.name ? splitVersions(versions) : [])),
  };
};

/** Its full description is "(CVE-2020-8244) bl@1.1.2". It also reports licenses. */
const snyk: Dialect = ({ ruleId, rule }) => {
  if (ruleId.startsWith('snyk:lic:')) {
    return undefined;
  }
  const summary = rule?.fullDescription?.text ?? '';
  return {
    ids: [ruleId, ...distinctIds(summary)],
    ...splitPackage(summary.slice(summary.lastIndexOf(' ') + 1)),
    ecosystem: rule?.properties?.tags.map(reportedEcosystem).find(Boolean),
    severity: /^(\w+) severity/.exec(rule?.shortDescription?.text ?? '')?.[1],
  };
};

/** It gives the package as a package URL beside the location. A RetireJS advisory has its title as its id. */
const dependencyCheck: Dialect = ({ ruleId }) => ({ ids: [ruleId] });

/** A component without a package URL has only these properties. */
const dependencyTrack: Dialect = ({ ruleId, result }) => ({
  ids: [ruleId],
  name: result.properties?.name,
  version: result.properties?.version,
});

/** Its tags are the aliases. Only a call stack names the module's version: the vulnerable function is last. */
const govulncheck: Dialect = ({ ruleId, message, rule, result }) => {
  const named = /(?:module|package)s? \(([^\s,)]+)/.exec(message)?.[1];
  const module = result.stacks?.[0]?.frames.at(-1)?.module ?? named;
  return {
    ids: [ruleId, ...distinctIds(rule?.properties?.tags.join(' ') ?? '')],
    ...(module && splitPackage(module)),
    ecosystem: 'Go',
  };
};

/** Its `security-severity` stands for the verdict, and is no CVSS score. */
const cveLens: Dialect = (entry) => ({
  ...fromFields(entry, [entry.ruleId]),
  cvss: preferredCvss([{ score: entry.result.properties?.cvss }]),
});

const DIALECTS: readonly (readonly [tool: RegExp, dialect: Dialect])[] = [
  [/^trivy/, trivy],
  [/grype|^anchore/, grype],
  [/^osv-scanner/, osvScanner],
  [/^snyk (open source|container)/, snyk],
  [/dependency-check/, dependencyCheck],
  [/dependency-track/, dependencyTrack],
  [/^govulncheck/, govulncheck],
  [/^docker scout/, anyTool],
  [/^cve-lens$/, cveLens],
];

/** The dialect of a known scanner of dependencies, by its name in lower case. */
export function findDialect(tool: string): Dialect | undefined {
  return DIALECTS.find(([pattern]) => pattern.test(tool))?.[1];
}
