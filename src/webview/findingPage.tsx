import type { VNode } from 'preact';
import { humanize } from '../cve/changes';
import { findingTitle } from '../model/findingTitle';
import type { Page, ShownFinding } from './messages';
import { modelName } from '../model/models';
import { formatPercent, joinParts } from '../model/wording';
import { send } from './host';
import { LinkedText, WebLink } from './parts/controls';
import { FoldedList, FoldedText } from './parts/fold';
import { type Fact, Facts, Loaded, Note, Notice, Part } from './parts/section';
import { dayText, originText, unknownFacts, versionsText } from './parts/values';
import { CveList, type Stat, Stats, rated, ratingStats, VerdictHeadline } from './parts/verdict';
import { findingReasons, ownScoreReasons } from './reasons';
import { UsageLink } from './parts/codeUsage';

export function FindingPage({ page }: { page: Page }): VNode {
  const section = page.sections.finding;
  const shown = section?.value;
  const origin = shown?.origin === 'project' ? `Reported by ${shown.scanners.join(', ')}` : shown?.assetName;
  return (
    <>
      <header>
        <div class="title">
          <h1>{shown ? findingTitle(shown) : 'Finding'}</h1>
          <p class="muted">{joinParts(shown?.advisoryId, origin)}</p>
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
  const { title, remediation, assessment, file, line, suppressed, stale } = shown;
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
      {title !== findingTitle(shown) && <p class="subtitle">{title}</p>}
      <VerdictHeadline assessment={assessment} reasons={reasons} />
      <Stats stats={[fixStat(shown), ...ratingStats(assessment, context.scoring, worst?.record)]} />
      {shown.origin === 'service' && remediation && (
        <p class="prose action-line">
          <strong>Remediation</strong> <LinkedText text={remediation} />
        </p>
      )}
      {shown.codeUsage && (
        <p class="prose action-line">
          <strong>In your code</strong> <UsageLink usage={shown.codeUsage} />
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

function fixStat({ hasFix, fixedVersions, version }: ShownFinding): Stat {
  return fixedVersions.length > 0
    ? {
        label: 'Fixed in',
        value: versionsText(fixedVersions),
        detail: version ? `Installed: ${version}` : undefined,
      }
    : {
        label: 'Fix',
        value: hasFix == null ? 'Unknown' : hasFix ? 'Available' : 'None known',
      };
}

function Body({ shown, page }: { shown: ShownFinding; page: Page }): VNode {
  const { sections, context } = page;
  const { title, description, url, tracking } = shown;
  const links = [url, ...(tracking?.links ?? [])].filter(Boolean);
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
        {description && description !== title && (
          <Part title="Description">
            <FoldedText text={description} />
          </Part>
        )}
        {tracking?.scanOutput && (
          <Part title="Scan output">
            <FoldedText text={tracking.scanOutput} isCode />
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

function placeFacts(finding: ShownFinding): Fact[] {
  const { file, line, version, reports, tracking } = finding;
  return [
    ['Asset', finding.assetName],
    ['Package', finding.packageName],
    ['Version', version],
    [
      'File',
      file
        ? file + (line ? `:${line}` : '')
        : finding.displayPath && `${finding.displayPath} (no local file)`,
    ],
    ['Service', tracking?.service],
    ['Port', tracking?.port],
    ['Protocol', tracking?.protocol],
    ['Reports', reports.join(', ')],
  ];
}

function statusFacts(finding: ShownFinding): Fact[] {
  const { origin, scanners, tracking } = finding;
  return [
    ['State', finding.state && humanize(finding.state)],
    ['Severity', finding.severity && humanize(finding.severity)],
    ['Scanner', origin === 'project' ? scanners.join(', ') : finding.vendor],
    ['First seen', dayText(tracking?.firstSeen)],
    ['Last seen', dayText(tracking?.lastSeen)],
    ['State changed', dayText(tracking?.stateChangedAt)],
    ...Object.entries(finding.scores).map(([model, score]): Fact => [
      modelName(model),
      score != null && formatPercent(score),
    ]),
    ...unknownFacts(tracking),
  ];
}

function idFacts(finding: ShownFinding): Fact[] {
  const ids = [...new Set([finding.advisoryId, ...finding.cveIds, ...finding.aliases])].filter(Boolean);
  return [
    ['Advisories', ids.length > 0 && <FoldedText text={ids.join(', ')} />],
    ['Finding', finding.id],
    ['Asset', finding.assetId],
    ['Source', finding.tracking?.sourceId],
    ['Vulnerability', finding.tracking?.vulnerabilityId],
  ];
}
