import { DAY, formatDay, toDay } from '../base/time';
import { count } from './wording';

/** OpenVEX's five reasons why a product is not affected. */
export const JUSTIFICATIONS = [
  'component_not_present',
  'vulnerable_code_not_present',
  'vulnerable_code_not_in_execute_path',
  'vulnerable_code_cannot_be_controlled_by_adversary',
  'inline_mitigations_already_exist',
] as const;
export type Justification = (typeof JUSTIFICATIONS)[number];

export type TriageResolution =
  | { readonly kind: 'risk-accepted' | 'fix-planned' }
  | { readonly kind: 'not-affected'; readonly justification: Justification };

export const RESOLUTION_LABELS: Record<TriageResolution['kind'], string> = {
  'risk-accepted': 'Risk accepted',
  'fix-planned': 'Fix planned',
  'not-affected': 'Not affected',
};

/** A triage decision to suppress findings. */
export interface Decision {
  readonly resolution: TriageResolution;
  readonly reason: string;
  readonly expires: string | null;
  /** `all` is every package that has the advisory. */
  readonly scope: 'package' | 'all';
  /** The day it was made, if that was before today. */
  readonly day?: string;
  /** For an OpenVEX document that names no author. */
  readonly author?: string;
}

const DEFAULT_EXPIRY_DAYS = 90;

/** How the command line is told that an entry has no expiry. */
export const NEVER = 'never';

export const EXPIRY_HINT = 'Give a date after today as YYYY-MM-DD, or a number of days.';

/** @param maxDays The policy's limit. */
export function defaultExpiry(maxDays = Infinity): string {
  return formatDay(Date.now() + Math.min(DEFAULT_EXPIRY_DAYS, maxDays) * DAY);
}

/** What to tell the user if the policy doesn't allow this expiry. Null is no expiry. */
export function explainLateExpiry(expires: string | null, maxDays: number | undefined): string | undefined {
  if (maxDays === undefined) {
    return undefined;
  }
  const latest = formatDay(Date.now() + maxDays * DAY);
  return expires !== null && expires <= latest
    ? undefined
    : `The policy allows ${count(maxDays, 'day')} (maxDays). Give an expiry of ${latest} or earlier.`;
}

export const REASON_HINT = 'Give a reason in words, for whoever reviews this later.';

export function isReason(text: string): boolean {
  return /[\p{L}\p{N}]/u.test(text);
}

/** Reads a date or a number of days. Undefined unless it is after today. */
export function parseExpiry(typed: string): string | undefined {
  const text = typed.trim();
  const day = /^\d{1,4}$/.test(text) ? formatDay(Date.now() + Number(text) * DAY) : text;
  return toDay(day) === day && day > formatDay(Date.now()) ? day : undefined;
}
