import { LensError } from '../../base/errors';
import { toDay, toTimestamp } from '../../base/time';
import { truncate } from '../../model/wording';
import { isObject } from '../../base/validate';

const TIMES = new Set([
  'as_of',
  'cisa_kev_added_at',
  'computed_at',
  'first_seen',
  'generated_at',
  'known_exploited_added_at',
  'last_seen',
  'last_updated_at',
  'mod_time',
  'patched_at',
  'predicted_at',
  'published_at',
  'repo_created_at',
  'reserved_at',
  'state_updated_at',
]);
const DAYS = new Set(['disclosure_date', 'due_date', 'most_recent_exploitation_activity_date']);

/** Puts the dates that a person wrote into the API's form, in place. Served as typed, "no" would be a KEV listing. */
export function normalizeDates(value: unknown): void {
  if (Array.isArray(value)) {
    value.forEach(normalizeDates);
  } else if (isObject(value)) {
    for (const [name, member] of Object.entries(value)) {
      if (typeof member === 'string' && (TIMES.has(name) || DAYS.has(name))) {
        value[name] = member.trim() ? dateIn(name, member) : null;
      } else {
        normalizeDates(member);
      }
    }
  }
}

function dateIn(name: string, text: string): string {
  const date = DAYS.has(name) ? toDay(text) : toTimestamp(text);
  if (!date) {
    throw new LensError(
      'bad-input',
      `${name} should be a date such as 2026-08-16 or 2026-08-16T09:30:00Z, not "${truncate(text, 40)}".`,
    );
  }
  return date;
}
