import * as v from 'valibot';
import { DEFAULT_MAX_AGE_DAYS } from '../../model/age';
import { DEFAULT_SCORING } from '../../model/models';
import { DEFAULT_FAIL_ON, type Policy } from '../../model/policy';
import { VERDICTS } from '../../model/verdict';

/** Each schema's message ends the sentence `"member" must be …`. */
function member<Value>(
  schema: v.GenericSchema<Value>,
  description: string,
): v.OptionalSchema<v.GenericSchema<Value>, undefined> {
  return v.optional(v.pipe(schema, v.description(description)));
}

const GLOBS_RULE = 'a list of globs, none of them empty';
const GLOBS = v.array(v.pipe(v.string(GLOBS_RULE), v.regex(/\S/, GLOBS_RULE)), GLOBS_RULE);
const SCORE_RULE = 'a number from 0 to 1';
const DAYS_RULE = 'a number of days, such as 30';
const OBJECT_RULE = 'an object';

export const SUPPRESSION_RULES_SCHEMA = v.strictObject(
  {
    requireReason: member(v.boolean('true or false'), 'A suppression without a reason does not count.'),
    maxDays: member(
      v.pipe(v.number(DAYS_RULE), v.integer(DAYS_RULE), v.minValue(1, DAYS_RULE)),
      'A suppression that has no expiry, or one that is more than this many days away, does not count.',
    ),
  },
  OBJECT_RULE,
);

/** It validates the file, and the editor's JSON schema is made from it. */
export const POLICY_SCHEMA = v.strictObject(
  {
    $schema: member(v.string('text'), 'For other editors. CVE Lens does not read it.'),
    failOn: member(
      v.picklist(VERDICTS, `one of ${VERDICTS.join(', ')}`),
      `The gate fails on a finding at this verdict or above. The default is "${DEFAULT_FAIL_ON}".`,
    ),
    query: member(
      v.string('text'),
      'Only the findings that match this query can fail the gate, as in "-dev:true OR verdict:exploited".',
    ),
    likelyThreshold: member(
      v.pipe(v.number(SCORE_RULE), v.minValue(0, SCORE_RULE), v.maxValue(1, SCORE_RULE)),
      `The score, from 0 to 1, at which a CVE is Likely. The default is ${DEFAULT_SCORING.likelyThreshold}.`,
    ),
    maxAgeDays: member(
      v.pipe(v.number(DAYS_RULE), v.minValue(0, DAYS_RULE)),
      `The age of the oldest data that the gate accepts, in days. The default is ${DEFAULT_MAX_AGE_DAYS}.`,
    ),
    exclude: member(
      GLOBS,
      'The files and folders that are not checked, as globs from this folder. A plain name matches at any depth.',
    ),
    private: member(GLOBS, 'The package names that are never sent to OSV, as globs such as "@acme/*".'),
    allowUnchecked: member(
      GLOBS,
      'Where a project that cannot be fully checked does not fail the gate, as globs from this folder. It is still listed.',
    ),
    suppressions: member(SUPPRESSION_RULES_SCHEMA, 'The rules for the entries of ignore files.'),
  },
  OBJECT_RULE,
) satisfies v.GenericSchema<Policy>;
