import type { AffectedProduct, CveRecord, Ssvc } from '../model/records';
import { count, listSome, truncate } from '../model/wording';

// What a record says is affected, and what fixes it, as plain text.

export interface RecordFact {
  readonly key: 'affected' | 'packages' | 'solutions' | 'workarounds' | 'ssvc';
  readonly label: string;
  readonly text: string;
}

/** How much of a long list or text is shown. */
export interface FactLimits {
  /** Products and packages. */
  readonly items: number;
  /** For each of them. */
  readonly versions: number;
  /** For each fact. */
  readonly length: number;
}

export const BRIEF: FactLimits = { items: 1, versions: 4, length: 140 };
export const DETAILED: FactLimits = { items: 10, versions: 12, length: 1000 };

const MAX_NAME_LENGTH = 70;
const MAX_VERSION_LENGTH = 70;

const EXPLOITATION = new Map([
  ['none', 'no known exploitation'],
  ['poc', 'proof of concept'],
  ['active', 'active exploitation'],
]);

const AUTOMATABLE = new Map([
  ['yes', 'automatable'],
  ['no', 'not automatable'],
]);

/** "Apache Log4j2", "Cisco IOS XE", "Red Hat Enterprise Linux 9 (xz)". */
export function productName(given: Pick<AffectedProduct, 'vendor' | 'product' | 'package'>): string {
  const [vendor = '', product = ''] = [given.vendor, given.product].map((part) => part?.replaceAll('_', ' '));
  const key = (name: string): string => name.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
  const repeatsVendor = product !== '' && key(product).includes(key(vendor.split(' ')[0] ?? ''));
  const name = truncate(repeatsVendor ? product : `${vendor} ${product}`.trim(), MAX_NAME_LENGTH);
  return given.package && !key(name).includes(key(given.package))
    ? `${name} (${truncate(given.package, MAX_NAME_LENGTH)})`
    : name;
}

/** "5.11 up to 5.14, except 5.12.19 through 5.12.*". Empty if the record gives no version. */
export function describeVersions({ versions, except }: AffectedProduct, limit: number): string {
  const list = (all: readonly string[] | null | undefined): string =>
    listSome(all?.map((version) => truncate(version, MAX_VERSION_LENGTH)) ?? [], limit);
  return [list(versions), list(except)].filter(Boolean).join(', except ');
}

function describeSsvc({ exploitation, automatable, technicalImpact: impact }: Ssvc): string {
  return [
    exploitation && (EXPLOITATION.get(exploitation) ?? `exploitation: ${exploitation}`),
    automatable && (AUTOMATABLE.get(automatable) ?? `automatable: ${automatable}`),
    impact && `${impact} technical impact`,
  ]
    .filter(Boolean)
    .join(', ');
}

export function recordFacts(record: CveRecord, limits: FactLimits): RecordFact[] {
  const texts = (all: readonly string[] | null | undefined): string =>
    truncate((all ?? []).join(' ').replace(/\s+/g, ' '), limits.length);
  const facts: RecordFact[] = [
    { key: 'affected', label: 'Affected', text: productsText(record.affected ?? [], limits) },
    { key: 'solutions', label: 'Solution', text: texts(record.solutions) },
    { key: 'workarounds', label: 'Workaround', text: texts(record.workarounds) },
    {
      key: 'ssvc',
      label: 'CISA SSVC',
      text: record.ssvc ? truncate(describeSsvc(record.ssvc), limits.length) : '',
    },
  ];
  return facts.filter(({ text }) => text);
}

function productsText(products: readonly AffectedProduct[], limits: FactLimits): string {
  const describe = (each: AffectedProduct): string =>
    `${productName(each)} ${describeVersions(each, limits.versions)}`.trim();
  return foldItems(products, describe, limits, 'product');
}

/** "a; b; and 3 more products". The count stays when the text has to be cut. */
export function foldItems<Item>(
  items: readonly Item[],
  describe: (item: Item) => string,
  limits: FactLimits,
  noun: string,
): string {
  const shown: string[] = [];
  for (const text of items.slice(0, limits.items).map(describe)) {
    if (shown.length > 0 && [...shown, text].join('; ').length > limits.length) {
      break;
    }
    shown.push(truncate(text, limits.length));
  }
  const hidden = items.length - shown.length;
  return [...shown, ...(hidden > 0 ? [`and ${count(hidden, `more ${noun}`)}`] : [])].join('; ');
}
