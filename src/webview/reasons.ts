import { exploitCounts } from '../model/exploits';
import { modelName, type Scoring } from '../model/models';
import type { CveRecord } from '../model/records';
import { assess, type Assessment, hasExploit, isExploited, recordState } from '../model/verdict';
import { formatPercent, formatThreshold } from '../model/wording';
import { dayText, whyUnknown } from './parts/values';

const STATE_REASONS = {
  rejected: 'This id was rejected: it is not a vulnerability.',
  reserved: 'This id is reserved: nothing about it has been published yet.',
  'not-found': 'No CVE with this id is known. Check it for a typo.',
};

/** Whether there is a vulnerability to describe, and anything known about it. */
export function isDescribed(record: CveRecord): boolean {
  return isExploited(record) || (recordState(record) === 'published' && record.state !== null);
}

/** Why a CVE has its verdict, in sentences, the strongest reason first. */
export function reasonsFor(record: CveRecord, assessment: Assessment, scoring: Scoring): string[] {
  const state = recordState(record);
  if (state === 'rejected' && assessment.reason?.code === 'replaced') {
    return ['This id was rejected as a duplicate, so it has the verdict of its replacement.'];
  }
  if (!isDescribed(record)) {
    return [state === 'published' ? 'No data is available for this CVE.' : STATE_REASONS[state]];
  }
  const exploitation = exploitationReason(record, assessment);
  const others = [scoreReason(record, assessment, scoring), exploitsReason(record)];
  const reasons = isExploited(record)
    ? [exploitation, record.kev?.ransomware ? 'Used in ransomware campaigns.' : '', others[1]]
    : [...(assessment.verdict === 'exploit-available' ? others.toReversed() : others), exploitation];
  return reasons.flatMap((reason) => reason || []);
}

/** Why a finding has its verdict, which is that of the worst of its `total` CVEs. */
export function findingReasons(worst: CveRecord, total: number, scoring: Scoring): string[] {
  // A scanner wrote the id, so it is not a typo, and the vulnerability may be real.
  if (!isDescribed(worst)) {
    return [`Nothing is known about ${worst.id}, so the chance of exploitation is unknown.`];
  }
  const reasons = reasonsFor(worst, assess(worst, scoring), scoring);
  return total > 1 ? [`${worst.id} is its worst CVE.`, ...reasons] : reasons;
}

/** Nothing, unless the score that is shown is the one that a service gave the finding itself. */
export function ownScoreReasons({ ownScore, score }: Assessment): string[] {
  return score && ownScore === score.score
    ? [`The service scores this finding at ${formatPercent(score.score, score.threshold)}.`]
    : [];
}

function exploitationReason(record: CveRecord, { exploitationChecked, stored }: Assessment): string {
  const listed = dayText(record.knownExploitedAt);
  const latest = dayText(record.lastActivityOn);
  if (listed) {
    return `On the known-exploited list since ${listed}${latest ? `, last seen exploited on ${latest}` : ''}.`;
  }
  if (isExploited(record)) {
    return `Exploitation has been reported${latest ? `, most recently on ${latest}` : ''}.`;
  }
  if (stored?.isTooOld && !exploitationChecked) {
    return `It may be exploited: that was last checked on ${stored.day}.`;
  }
  return exploitationChecked
    ? 'No exploitation is reported.'
    : 'It may be exploited: that could not be checked.';
}

function scoreReason(record: CveRecord, { score }: Assessment, { model, likelyThreshold }: Scoring): string {
  if (!score) {
    const name = model === 'auto' ? 'score' : `${modelName(model)} score`;
    const lack = whyUnknown(record, 'epss') ? `Its ${name} is unavailable` : `It has no ${name}`;
    return `${lack}, so the chance of exploitation is unknown.`;
  }
  const side = score.score >= likelyThreshold ? 'at or above' : 'below';
  const threshold = formatThreshold(likelyThreshold);
  return `Its ${modelName(score.model)} score of ${formatPercent(score.score, likelyThreshold)} is ${side} the ${threshold} threshold.`;
}

function exploitsReason(record: CveRecord): string {
  return hasExploit(record) ? `Exploit code is public: ${exploitCounts(record).join(' and ')}.` : '';
}
