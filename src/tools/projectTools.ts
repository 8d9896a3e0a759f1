import { countBy, isEqual, uniqWith } from 'es-toolkit';
import * as v from 'valibot';
import { isCounted } from '../model/findings';
import { countBelowLevel } from '../model/fixPlan';
import { describePlan } from '../model/fixWording';
import { USER_SHELL } from '../platform/userShell';
import { byImpact } from '../model/impact';
import { SUPPRESSION_STATUSES } from '../model/suppressions';
import { VERDICTS } from '../model/verdict';
import { count, formatNumber } from '../model/wording';
import { toolCoverage, qualified } from './coverage';
import { firstIds, IDS, paginate, PAGING } from './lists';
import { oldestDay } from '../base/time';
import { findingRow, impactRow, stepRow, suppressionRow } from './rows';
import { tally } from './tally';
import { defineTool, described } from './tool';
import { scopeArguments } from '../base/commandScope';
import { commandLine } from '../base/shell';

export const listFindingsTool = defineTool({
  title: 'Project Findings',
  description:
    "List the project's vulnerability findings from its dependency files and scanner reports, worst first, " +
    'with package, version, fixed version, file and exploitation verdict. Suppressed findings are left out.' +
    ' A fixed version is for that finding alone: the fix plan has the version to install.',
  input: v.object({
    query: v.optional(
      described(
        v.string(),
        'Only the findings that match all terms, such as "verdict:exploited package:lodash has_fix:true -dev:true".',
      ),
    ),
    ...PAGING,
  }),
  async run({ query = '', ...paging }, { project, signal }) {
    const list = await project.findings(query, signal);
    const counted = list.findings.filter(isCounted);
    const suppressed = list.findings.filter((each) => each.suppressed !== null).length;
    const found = tally(
      counted.map(({ assessment }) => assessment),
      query.trim() ? 'matching finding' : 'finding',
    );
    const covered = toolCoverage(list, project);
    return {
      ...covered,
      summary: qualified(
        found + (suppressed > 0 ? ` ${formatNumber(suppressed)} suppressed and not counted.` : ''),
        list,
      ),
      members: { ...covered.members, suppressed },
      ...paginate(
        counted,
        paging,
        (each) => findingRow(each, project.showPath),
        'narrow the list with "query"',
      ),
    };
  },
});

export const listSuppressions = defineTool({
  title: 'Suppression Review',
  description:
    "Review the project's ignore files (.trivyignore, OpenVEX and others): which ignored vulnerabilities " +
    'have become exploited or likely to be since they were ignored. Worst first.',
  input: v.object({
    status: v.optional(described(v.picklist(SUPPRESSION_STATUSES), 'Only the entries with this status.')),
    ...PAGING,
  }),
  async run({ status, ...paging }, { project }) {
    const { entries: all, problems, asOf = null } = await project.suppressions();
    const entries = all.filter((entry) => status === undefined || entry.status === status);
    const toReview = entries.filter(({ needsReview }) => needsReview).length;
    const files = new Set(all.map(({ file }) => file)).size;
    const unchecked = all.filter((entry) => entry.status === 'not-checked').length;
    return {
      summary: `${count(entries.length, 'entry', 'entries')}. ${count(toReview, 'needs', 'need')} review.`,
      coverage:
        `${count(all.length, 'entry', 'entries')} found in ${count(files, 'ignore file')}.` +
        (unchecked > 0 ? ` Not checked: ${formatNumber(unchecked)}.` : ''),
      isComplete: unchecked === 0,
      asOf,
      problems,
      members: { need_attention: toReview },
      ...paginate(
        entries,
        paging,
        (each) => suppressionRow(each, project.showPath),
        'narrow the list with "status"',
      ),
    };
  },
});

export const checkAffectedTool = defineTool({
  title: 'Is This Project Affected?',
  description:
    'Say whether vulnerabilities affect this project. The status of each id is affected, not-affected (the ' +
    'package is used, at a version outside the ranges), not-used or unknown. Returns the package, file and ' +
    'fixed version. No package name leaves this machine.',
  input: v.object({ ids: v.pipe(IDS, v.minLength(1)) }),
  async run(input, { project }) {
    const { ids, total, more } = firstIds(input.ids);
    const impacts = (await project.checkAffected(ids)).toSorted(byImpact);
    const statuses = Object.entries(countBy(impacts, ({ status }) => status));
    const checked = Math.max(...impacts.map((impact) => impact.checked));
    return {
      summary: `${count(ids.length, 'id')}: ${statuses.map(([status, amount]) => `${amount} ${status}`).join(', ')}.`,
      coverage: `Compared with ${count(checked, 'package')} of the project, and with the findings of its scanner reports.`,
      isComplete: more === undefined && impacts.every(({ status }) => status !== 'unknown'),
      asOf: oldestDay(impacts.map(({ asOf }) => asOf)),
      problems: uniqWith(
        impacts.flatMap(({ problems }) => problems),
        isEqual,
      ),
      total,
      rows: impacts.map((impact) => impactRow(impact, project.showPath)),
      more,
    };
  },
});

export const planFixesTool = defineTool({
  title: 'Plan Fixes',
  description:
    "Plan the fewest dependency upgrades that clear the project's findings, most urgent first. Each step has " +
    'the package, the target version, the file to edit and the command to run afterwards in its folder. ' +
    'It changes nothing and runs no package manager, so the plan is not verified. "cve-lens fix --verify" tries it, and "cve-lens fix --apply" also writes the result.' +
    ' One step can change the next, so plan again after running a command.',
  input: v.object({
    level: v.optional(
      described(
        v.picklist(VERDICTS),
        'Plan for the findings at this verdict or above. "unlikely" is all of them.',
      ),
      'likely',
    ),
    ...PAGING,
  }),
  async run({ level, ...paging }, { project }) {
    const { list, plan } = await project.planFixes(level);
    const lower = countBelowLevel(plan, list.findings);
    const rest = ` ${count(lower, 'finding is', 'findings are')} below this level. To plan for all, set "level" to "unlikely".`;
    const verifyCommand = ['cve-lens', 'fix', '--verify', '--level', level, ...scopeArguments(project.scope)];
    const hint = `Not verified. To try the plan with the project's package manager, run: ${commandLine(verifyCommand, USER_SHELL)}`;
    const coverage = toolCoverage({ ...list, problems: [...list.problems, ...plan.problems] }, project);
    return {
      ...coverage,
      coverage: plan.steps.length > 0 ? `${coverage.coverage} ${hint}` : coverage.coverage,
      members: { ...coverage.members, verified: false, verify_command: verifyCommand },
      summary: qualified(describePlan(plan) + (lower > 0 ? rest : ''), list),
      ...paginate(
        plan.steps,
        paging,
        (step) => stepRow(step, project.showPath),
        'narrow the plan with "level"',
      ),
    };
  },
});
