import { DAY, formatDay, toDay } from '../base/time';

/** OpenVEX's five reasons why a product is not affected. */
export const JUSTIFICATIONS = [
  'component_not_present',
  'vulnerable_code_not_present',
  'vulnerable_code_not_in_execute_path',
  'vulnerable_code_cannot_be_controlled_by_adversary',
  'inline_mitigations_already_exist',
] as const;
export type Justification = (typeof JUSTIFICATIONS)[number];

export type Resolution =
  | { readonly kind: 'risk-accepted' | 'fix-planned' }
  | { readonly kind: 'not-affected'; readonly justification: Justification };

export const RESOLUTION_LABELS: Record<Resolution['kind'], string> = {
  'risk-accepted': 'Risk accepted',
  'fix-planned': 'Fix planned',
  'not-affected': 'Not affected',
};

/** A triage decision to suppress findings. */
export interface Decision {
  readonly resolution: Resolution;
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

export const EXPIRY_HINT = 'Give a date after today as YYYY-MM-DD, or a number of days.';

export function defaultExpiry(): string {
  return formatDay(Date.now() + DEFAULT_EXPIRY_DAYS * DAY);
}

/** Reads a date or a number of days. Undefined unless it is after today. */
export function parseExpiry(typed: string): string | undefined {
  const text = typed.trim();
  const day = /^\d{1,4}$/.test(text) ? formatDay(Date.now() + Number(text) * DAY) : text;
  return toDay(day) === day && day > formatDay(Date.now()) ? day : undefined;
}
