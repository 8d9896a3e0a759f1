import type { VNode } from 'preact';
import { humanize } from '../cve/changes';
import { findingTitle } from '../model/findingTitle';
import type { Page, ShownFinding } from './messages';
import { modelName } from '../model/models';
import { FindingSchema } from '../model/records';
import { formatPercent, joinParts } from '../model/wording';
import { send } from './host';
import { LinkedText, WebLink } from './parts/controls';
import { FoldedList, FoldedText } from './parts/fold';
import { type Fact, Facts, Loaded, Note, Notice, Part } from './parts/section';
import { dayText, originText, unknownFacts, versionsText } from './parts/values';
import { CveList, type Stat, Stats, rated, ratingStats, VerdictHeadline } from './parts/verdict';
import { findingReasons, ownScoreReasons } from './reasons';

export function FindingPage({ page }: { page: Page }): VNode {
  const section = page.sections.finding;
  const shown = section?.value;
  const origin =
    shown?.origin === 'project'
      ? `Reported by ${shown.scanners.join(', ')}`
      : shown?.finding.asset_display_name;
  return (
    <>
      <header>
        <div class="title">
          <h1>{shown ? findingTitle(shown) : 'Finding'}</h1>
          <p class="muted">{joinParts(shown?.finding.vendor_issue_id, origin)}</p>
        </div>
        <Loaded name="finding" section={section}>
          {(value) => <Overview shown={value} page={page} />}
        </Loaded>
      </header>
      {shown && <Body shown={shown} page={page} />}
    </>
  );
}

function Overview({ shown, page: { sections, context } }: { shown: ShownFinding; page: Page }): VNode {
  const { finding, assessment, file, line, suppressed, stale } = shown;
  const records = sections.findingCves?.value ?? [];
  const [worst] = rated(records, context.scoring);
  const reasons = [
    ...ownScoreReasons(assessment),
    ...(worst?.assessment.verdict === assessment.verdict
      ? findingReasons(worst.record, records.length, context.scoring)
      : []),
  ];
  return (
    <>
      {finding.title !== findingTitle(shown) && <p class="subtitle">{finding.title}</p>}
      <VerdictHeadline assessment={assessment} reasons={reasons} />
      <Stats stats={[fixStat(shown), ...ratingStats(assessment, context.scoring, worst?.record)]} />
      {finding.remediation && finding.remediation !== `Fixed in ${shown.fixedVersions.join(', ')}.` && (
        <p class="prose action-line">
          <strong>Remediation</strong> <LinkedText text={finding.remediation} />
        </p>
      )}
      {suppressed && <Notice>Suppressed: {suppressed}</Notice>}
      {stale && <Notice isWarning>{stale}</Notice>}
      <div class="buttons">
        {file && (
          <button
            class="primary"
            title={line ? `${file}:${line}` : file}
            onClick={() => send({ type: 'openFile' })}
          >
            Open File
          </button>
        )}
        {shown.origin === 'project' && (
          <button class="secondary" onClick={() => send({ type: suppressed ? 'unsuppress' : 'suppress' })}>
            {suppressed ? 'Unsuppress' : 'Suppress…'}
          </button>
        )}
      </div>
    </>
  );
}

function fixStat({ finding, fixedVersions, version }: ShownFinding): Stat {
  return fixedVersions.length > 0
    ? {
        label: 'Fixed in',
        value: versionsText(fixedVersions),
        detail: version ? `Installed: ${version}` : undefined,
      }
    : {
        label: 'Fix',
        value: finding.has_fix == null ? 'Unknown' : finding.has_fix ? 'Available' : 'None known',
      };
}

function Body({ shown, page }: { shown: ShownFinding; page: Page }): VNode {
  const { sections, context } = page;
  const { finding } = shown;
  const links = [
    finding.vulnerability_url,
    finding.vendor_attributes_url,
    ...(finding.cve_rels ?? []),
  ].filter(Boolean);
  return (
    <div class="columns wide-side">
      <div>
        <Part title="CVEs" total={sections.findingCves?.value?.length}>
          <Loaded name="findingCves" section={sections.findingCves}>
            {(records) =>
              records.length > 0 ? (
                <>
                  <CveList records={records} scoring={context.scoring} />
                  <p class="more muted">{originText(page, records[0])}</p>
                </>
              ) : (
                sections.findingCves?.notices.length === 0 && (
                  <Note>No CVE is known for this finding, so it has no exploitation data.</Note>
                )
              )
            }
          </Loaded>
        </Part>
        {finding.description && finding.description !== finding.title && (
          <Part title="Description">
            <FoldedText text={finding.description} />
          </Part>
        )}
        {finding.scan_output && (
          <Part title="Scan output">
            <FoldedText text={finding.scan_output} isCode />
          </Part>
        )}
        {links.length > 0 && (
          <Part title="Links">
            <FoldedList items={links} class="clipped">
              {(url) => <WebLink url={url} />}
            </FoldedList>
          </Part>
        )}
      </div>
      <div class="side">
        <Part title="Where">
          <Facts facts={placeFacts(shown)} />
        </Part>
        <Part title="Status">
          <Facts facts={statusFacts(shown)} />
        </Part>
        <Part title="Identifiers">
          <Facts facts={idFacts(shown)} />
        </Part>
      </div>
    </div>
  );
}

function placeFacts({ finding, file, line, version, reports }: ShownFinding): Fact[] {
  return [
    ['Asset', finding.asset_display_name],
    ['Package', finding.affected_package],
    ['Version', version],
    [
      'File',
      file
        ? file + (line ? `:${line}` : '')
        : finding.affected_file_path && `${finding.affected_file_path} (no local file)`,
    ],
    ['Service', finding.service],
    ['Port', finding.port],
    ['Protocol', finding.protocol],
    ['Reports', reports.join(', ')],
  ];
}

function statusFacts({ finding, origin, scanners }: ShownFinding): Fact[] {
  return [
    ['State', finding.state && humanize(finding.state)],
    ['Severity', finding.severity && humanize(finding.severity)],
    ['Scanner', origin === 'project' ? scanners.join(', ') : finding.vendor],
    ['First seen', dayText(finding.first_seen)],
    ['Last seen', dayText(finding.last_seen)],
    ['State changed', dayText(finding.state_updated_at)],
    ...Object.entries(finding.scores ?? {}).map(([model, score]): Fact => [
      modelName(model),
      score != null && formatPercent(score),
    ]),
    ...unknownFacts(finding, FindingSchema),
  ];
}

function idFacts({ finding, aliases }: ShownFinding): Fact[] {
  const ids = [...new Set([finding.vendor_issue_id, ...(finding.cve_identifiers ?? []), ...aliases])].filter(
    Boolean,
  );
  return [
    ['Advisories', ids.length > 0 && <FoldedText text={ids.join(', ')} />],
    ['Finding', finding.finding_id],
    ['Asset', finding.asset_id],
    ['Source', finding.source_id],
    ['Vulnerability', finding.vuln_id],
  ];
}
