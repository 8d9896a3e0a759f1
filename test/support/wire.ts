import { toWireFinding } from '../../src/wire/finding';
import {
  toWireChange,
  toWireHistory,
  toWireIndicators,
  toWireQuery,
  toWireRecord,
} from '../../src/wire/records';

const asJson = (toWire) => (value) => value && JSON.parse(JSON.stringify(toWire(value)));

/** A record as JSON output has it. */
export const wireRecord = asJson(toWireRecord);

export const wireHistory = asJson(toWireHistory);

/** An `Intel` whose answers are written in the API's shape again, to compare them with what was read. */
export function onWire(intel) {
  const one =
    (name, convert) =>
    async (...args) => {
      const answer = await intel[name](...args);
      return Array.isArray(answer) ? answer.map(convert) : convert(answer);
    };
  const each = (name, convert) =>
    async function* (...args) {
      for await (const item of intel[name](...args)) {
        yield convert(item);
      }
    };
  return {
    cve: one('cve', wireRecord),
    malware: (...args) => intel.malware(...args),
    criticalIndicators: each('criticalIndicators', asJson(toWireIndicators)),
    scoreHistory: one('scoreHistory', wireHistory),
    changeHistory: each('changeHistory', asJson(toWireChange)),
    allCves: (...args) => intel.allCves(...args),
    finding: one('finding', asJson(toWireFinding)),
    searchFindings: one('searchFindings', asJson(toWireFinding)),
    findingCves: one('findingCves', wireRecord),
    savedQueries: one('savedQueries', asJson(toWireQuery)),
    runSavedQuery: each('runSavedQuery', wireRecord),
  };
}
