import { isText, itemsAt, membersAt, nodeAt, type Text, textAt } from '../../syntax/tree';
import { parseYaml } from '../../syntax/yaml';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { spanAt } from '../lines';

/** A short tag, such as `v4`, moves with each release. It is compared as all of 4.x. */
const RELEASE = /^v?(\d{1,6}(?:\.\d+)?|\d+\.\d+\.\d+(?:[-+][\w.-]+)?)$/;
const COMMIT = /^[0-9a-f]{40}$/i;
/** As tools that pin actions write it: `# v4.1.1`, `# tag=v4.1.1` or `# pin@v4.1.1`. */
const VERSION_COMMENT =
  /^["']?[ \t}]*#[ \t]*(?:\S*[=@]|(?:tag|version):?[ \t]*)?v?(\d+\.\d+\.\d+(?:[-+][\w.-]+)?)(?!\S)/;
const MAX_COMMENT_LENGTH = 200;

/** A workflow, or a composite action. */
export function readGithubActions(text: string): Listing {
  const [root] = parseYaml(text);
  if (isText(root)) {
    throw notThisFormat('a workflow or an action', 'top-level mapping');
  }
  const jobs = membersAt(root, 'jobs').map(({ value }) => value);
  const steps = [...jobs, nodeAt(root, 'runs')].flatMap((owner) => itemsAt(owner, 'steps'));
  // A job's own `uses` calls another workflow.
  const uses = [...jobs, ...steps].flatMap((each) => textAt(each, 'uses') ?? []);
  return { entries: [...new Set(uses)].map((each) => readUses(text, each)), isUnrelated: uses.length === 0 };
}

function readUses(text: string, { value, start, end }: Text): Entry {
  const [, name, reference] = /^([\w.-]+\/[\w.-]+)(?:\/[^@]*)?@(\S+)$/.exec(value.trim()) ?? [];
  const offset = start + Math.max(0, text.slice(start, end).indexOf(value.trim()));
  if (!name || !reference || value.startsWith('.')) {
    const source = /^[.$]\//.test(value) || value === '.' ? 'workspace' : 'remote';
    return { name: value.trim(), version: null, span: { start, end }, source };
  }
  const tag = RELEASE.exec(reference)?.[1];
  const comment = COMMIT.test(reference) ? text.slice(end, end + MAX_COMMENT_LENGTH) : '';
  const referenceStart = offset + value.trim().length - reference.length;
  return {
    name,
    version: tag ?? VERSION_COMMENT.exec(comment)?.[1] ?? null,
    span: spanAt(offset, name),
    source: 'registry',
    // A hash gets no quick fix: only the action's repository knows the hash of another release.
    requirement: tag ? { value: reference, ...spanAt(referenceStart, reference) } : undefined,
  };
}
