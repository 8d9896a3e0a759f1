import * as v from 'valibot';
import { canonicalId } from '../../../model/ids';
import type { CveRecord } from '../../../model/records';
import { CveRecordSchema, withNeutralNames } from '../../../wire/schemas';
import { decodeText } from '../../../base/text';
import { describeIssue, isObject, MAX_NESTING } from '../../../base/validate';
import { quickCheck } from './quickCheck';
import { fromWireRecord } from '../../../wire/records';

const isRecord = quickCheck(CveRecordSchema);

/**
 * The record on a line of a bulk file, or what is wrong with the line. Lines are stored as they came, and
 * pass through here both on import and when they are read, so whatever is stored can be read.
 */
export function readRecordLine(line: Uint8Array): CveRecord | string {
  let value: unknown;
  try {
    value = withNeutralNames(JSON.parse(decodeText(line)));
  } catch {
    return 'it is not valid JSON';
  }
  if (isRecord(value)) {
    return fromWireRecord(value);
  }
  if (isObject(value) && typeof value.identifier === 'string') {
    value.identifier = canonicalId(value.identifier.trim());
  }
  if (isRecord(value)) {
    return fromWireRecord(value);
  }
  const { issues } = v.safeParse(CveRecordSchema, value, { abortEarly: true });
  return issues ? describeIssue(issues[0]) : `it is nested deeper than the limit of ${MAX_NESTING} levels`;
}
