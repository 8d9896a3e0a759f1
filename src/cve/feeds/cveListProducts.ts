import * as v from 'valibot';
import { indexBy } from '../../base/lists';
import type { AffectedProduct } from '../../model/records';

// Turns the `affected` member of a CVE JSON 5 record into versions that a person can read.

const SHORT_HASH_LENGTH = 7;

const text = v.fallback(v.optional(v.pipe(v.string(), v.trim())), undefined);
const status = v.fallback(v.picklist(['affected', 'unaffected', 'unknown']), 'unknown');

const EntrySchema = v.object({
  version: text,
  lessThan: text,
  lessThanOrEqual: text,
  versionType: text,
  status,
  changes: v.fallback(v.array(v.object({ at: v.string(), status })), []),
});

export const ProductSchema = v.object({
  vendor: text,
  product: text,
  packageName: text,
  defaultStatus: status,
  versions: v.fallback(v.array(EntrySchema), []),
});

type Entry = v.InferOutput<typeof EntrySchema>;
type Product = v.InferOutput<typeof ProductSchema>;

/** Consecutive versions. A bound that is left out is open. */
interface VersionSpan {
  readonly from?: string;
  /** The first version after the span. */
  readonly before?: string;
  /** The last version in the span. */
  readonly through?: string;
}

const ALL_VERSIONS = 'all versions';

interface StatusSpan extends VersionSpan {
  readonly status: Entry['status'];
  readonly isCommit?: boolean;
}

interface Spans {
  readonly affected: readonly StatusSpan[];
  readonly except: readonly StatusSpan[];
}

/** Null for the words that assigners write where they have nothing to say. */
export function named(name = ''): string | null {
  return /^(n\/?a|unknown|unspecified|-)?$/i.test(name.trim()) ? null : name.trim();
}

/** One entry for each product. Those that are listed only as unaffected are left out. */
export function affectedProducts(products: readonly Product[]): AffectedProduct[] {
  const groups = indexBy(products.flatMap(toAffectedProduct), ({ product: each }) => [
    JSON.stringify([each.vendor, each.product, each.package]),
  ]);
  return [...groups.values()].map((group) => {
    const spans = group.flatMap((each) => each.affected);
    // The Linux kernel lists its commits and its releases as two products.
    const releases = spans.filter(({ isCommit }) => !isCommit);
    return {
      ...group[0]?.product,
      versions: [...new Set((releases.length > 0 ? releases : spans).map(describeSpan))],
      except: [...new Set(group.flatMap((each) => each.except).map(describeSpan))],
    };
  });
}

function toAffectedProduct(given: Product): ({ product: AffectedProduct } & Spans)[] {
  const spans = given.versions.flatMap(statusSpans);
  const unaffected = spans.filter((span) => span.status === 'unaffected');
  const listed = spans.filter((span) => span.status !== 'unaffected');
  const isByDefault = given.defaultStatus === 'affected' && (unaffected.length > 0 || listed.length === 0);
  const isUnaffected =
    given.versions.length > 0
      ? given.versions.every((entry) => entry.status === 'unaffected')
      : given.defaultStatus === 'unaffected';
  if (!isByDefault && listed.length === 0 && isUnaffected) {
    return [];
  }
  const { affected, except } = isByDefault ? byDefault(listed, unaffected) : { affected: listed, except: [] };
  const product = named(given.product) ?? named(given.packageName);
  const described = {
    vendor: named(given.vendor),
    product,
    package: named(given.packageName) === product ? null : named(given.packageName),
    defaultStatus: isByDefault && affected !== listed ? 'unaffected' : given.defaultStatus,
  };
  return product || described.vendor || listed.length > 0 ? [{ product: described, affected, except }] : [];
}

/** Every version is affected but the unaffected ones. An open-ended one of those says where that starts or ends. */
function byDefault(listed: readonly StatusSpan[], unaffected: readonly StatusSpan[]): Spans {
  const earlier = unaffected.find(({ from, before }) => !from && before);
  const openEnded = unaffected.filter(({ from, before, through }) => from && !before && !through);
  const later = openEnded.length === 1 ? openEnded[0] : undefined;
  const except = unaffected.filter((span) => span !== earlier && span !== later);
  // Many assigners set the default by mistake, and list exactly what is affected.
  if (!earlier && listed.length > 0) {
    return { affected: listed, except: [] };
  }
  return { affected: [{ status: 'affected', from: earlier?.before, before: later?.from }], except };
}

function statusSpans(entry: Entry): StatusSpan[] {
  const { version = '', lessThan, lessThanOrEqual } = entry;
  const isCommit = entry.versionType === 'git' && /^[\da-f]{7,64}$/i.test(lessThan ?? version);
  if (lessThan === undefined && lessThanOrEqual === undefined) {
    const span = singleSpan(version);
    return span ? [{ ...span, status: entry.status, isCommit }] : [];
  }
  const whole = { from: lowerBound(version), ...upperBound(lessThan, lessThanOrEqual) };
  if (!whole.from && !whole.before && !whole.through && !named(version) && entry.changes.length === 0) {
    return [];
  }
  return splitAtChanges({ ...whole, status: entry.status, isCommit }, entry.changes);
}

/** GitHub and others write a range in place of a version: `>= 14.0.0, < 14.2.25`. */
function singleSpan(version: string): VersionSpan | undefined {
  const range = /^(?:>= ?([^\s,<]+),? ?)?(?:<(=?) ?([^\s,]+))?$/.exec(version);
  if (!named(version)) {
    return undefined;
  }
  if (version === '*' || version.toLowerCase() === ALL_VERSIONS) {
    return {};
  }
  if (range) {
    const [, from = '', orEqual, end] = range;
    return { from: lowerBound(from), ...(orEqual ? { through: end } : { before: end }) };
  }
  const exact = version.replace(/^= ?/, '').replace(/, ?(?=<)/, ' and ');
  return { from: exact, through: exact };
}

function lowerBound(version: string): string | undefined {
  return /^(0(\.0)*|\*|all( versions)?)$/i.test(version) ? undefined : (named(version) ?? undefined);
}

function upperBound(lessThan?: string, lessThanOrEqual?: string): VersionSpan {
  const end = (lessThan ?? lessThanOrEqual ?? '').replace(/^<=? ?/, '');
  // Microsoft links to a page of releases where a product has no one version.
  if (!named(end) || /^(\D*\*|latest|https?:.*)$/i.test(end)) {
    return {};
  }
  // `5.4.*` stands for the end of that release line, in either member.
  return lessThan === undefined || end.endsWith('*') ? { through: end } : { before: end };
}

function splitAtChanges(whole: StatusSpan, changes: Entry['changes']): StatusSpan[] {
  const spans: StatusSpan[] = [];
  let rest = whole;
  // Commits have no order but the record's.
  const sorted = whole.isCommit ? changes : changes.toSorted((a, b) => compareLoosely(a.at, b.at));
  for (const { at, status: next } of sorted) {
    const end = whole.before ?? whole.through?.replace(/\*$/, String(Number.MAX_SAFE_INTEGER));
    const isInside = whole.isCommit === true || end === undefined || compareLoosely(at, end) <= 0;
    if (next !== rest.status && isInside && named(at)) {
      spans.push({ ...rest, before: at, through: undefined });
      rest = { ...rest, from: at, status: next };
    }
  }
  // A change at the very end leaves nothing after it.
  return spans.length > 0 && rest.from === rest.before ? spans : [...spans, rest];
}

/** A product's versions follow no known scheme, so numbers are compared as numbers and the rest as text. */
function compareLoosely(a: string, b: string): number {
  return a.localeCompare(b, 'en', { numeric: true });
}

function describeSpan(span: StatusSpan): string {
  const [from, before, through] = [span.from, span.before, span.through].map((bound) =>
    span.isCommit ? bound?.slice(0, SHORT_HASH_LENGTH) : bound,
  );
  const range = spanText({ from, before, through });
  return `${span.isCommit ? 'commit ' : ''}${range}${span.status === 'unknown' ? ' (unconfirmed)' : ''}`;
}

/** "14.0.0 up to 14.2.25" leaves out its end, and "5.0 through 5.2" includes it. */
function spanText({ from, before, through }: VersionSpan): string {
  if (before) {
    return from && from !== before ? `${from} up to ${before}` : `before ${before}`;
  }
  if (through) {
    return from === through ? through : from ? `${from} through ${through}` : `${through} and earlier`;
  }
  return from ? `${from} and later` : ALL_VERSIONS;
}
