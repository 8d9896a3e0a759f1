import * as v from 'valibot';
import { UNCHECKED_CAUSES } from '../model/coverage';
import { ECOSYSTEM_NAMES } from '../ecosystems';
import { commonFix } from '../remediation/commonFix';
import { findSafeTarget } from '../remediation/packageTarget';
import { checkPackage as findingsOfPackage, findAdvisoryName } from '../scan/onePackage';
import { scanPorts } from '../scan/setUp';
import { paginate, PAGING } from './lists';
import { untrusted } from './reply';
import { findingRow } from './rows';
import { tally } from './tally';
import { defineTool, described } from './tool';

const MAX_LENGTH = 256;
const TEXT = v.pipe(v.string(), v.trim(), v.maxLength(MAX_LENGTH));

const LIMITS =
  'Its own dependencies were not checked. Whether it exists in the registry was not checked either.';

const UNKNOWN_MODULE =
  'no advisory names it, but it may be an import path and not a module. Give the module as go.mod names it';

export const checkPackageTool = defineTool({
  title: 'Check a Package',
  description:
    'Check one version of one package for known vulnerabilities and malware, before adding it or upgrading to ' +
    'it. The status is affected, not-affected or unknown. Sends its name and version to OSV, unless it is ' +
    'private or a local advisory database has its ecosystem.',
  input: v.object({
    ecosystem: described(v.picklist(ECOSYSTEM_NAMES), "The package's ecosystem."),
    name: described(TEXT, 'Its name in the registry. For Maven, group:artifact. For Go, the module path.'),
    version: described(TEXT, 'One exact version, not a range.'),
    ...PAGING,
  }),
  async run({ ecosystem, name, version, ...paging }, context) {
    const privatePackages = [...context.privatePackages, ...(await context.project.privateNames(ecosystem))];
    const ports = scanPorts(context.engine);
    const known = await findAdvisoryName(ports, { ecosystem, name, version }, privatePackages);
    const list = await findingsOfPackage(
      ports,
      { ecosystem, name: known ?? name, version },
      { ...context, privatePackages },
    );
    const { findings, coverage, problems } = list;
    const [unchecked] = coverage.uncheckedPackages;
    const isComplete = known !== undefined && !unchecked && !coverage.oldAdvisories?.isTooOld;
    const status = findings.length > 0 ? 'affected' : !isComplete ? 'unknown' : 'not-affected';
    const summaries = {
      affected: `Affected. ${tally(
        findings.map(({ assessment }) => assessment),
        'finding',
      )}`,
      unknown: `Unknown: ${unchecked ? 'the package could not be checked' : known ? 'the advisories are too old' : UNKNOWN_MODULE}.`,
      'not-affected': 'No known advisory affects this version.',
    };
    const fix = commonFix(findings);
    const target =
      fix &&
      (await findSafeTarget(
        scanPorts(context.engine),
        { ecosystem, name, version, findings },
        fix,
        privatePackages,
      ));
    const unfixed = findings.filter(({ fixedVersions }) => fixedVersions.length === 0).length;
    const source = coverage.advisoriesAsOf ? 'the local advisory database' : 'OSV';
    return {
      summary: summaries[status],
      coverage: unchecked
        ? `Not fully checked. ${UNCHECKED_CAUSES[unchecked.cause].title}. ${UNCHECKED_CAUSES[unchecked.cause].remedy}`
        : `1 package checked against ${source}. ${LIMITS}`,
      isComplete,
      asOf: list.asOf,
      problems: problems.map((problem) => ({ ...problem, file: undefined })),
      members: { status, without_fix: unfixed, untrusted: untrusted({ fixed_in: fix, upgrade_to: target }) },
      quoted: [
        ...(known && known !== name ? [`It was checked as a part of ${known}.`] : []),
        ...(fix ? [describeTarget(fix, target)] : []),
      ],
      ...paginate(findings, paging, (each) => findingRow({ ...each, line: null }, context.project.showPath)),
    };
  },
});

function describeTarget(fix: string, target: string | undefined): string {
  const lowest = `Lowest version with all the listed fixes: ${fix}.`;
  if (target === undefined) {
    return `${lowest} It may have other advisories.`;
  }
  return target === fix
    ? lowest
    : `${lowest} Upgrade to ${target}, as ${fix} has another known vulnerability.`;
}
