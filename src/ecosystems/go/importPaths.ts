/** The hosts where a repository's path has three parts. On others, it can have any number from two up. */
const THREE_PARTS = /^(github\.com|bitbucket\.org|golang\.org\/x|gopkg\.in\/[^/.]+)\//;

const STANDARD_ROOT =
  /^(archive|bufio|bytes|compress|container|context|crypto|database|debug|embed|encoding|errors|expvar|flag|fmt|go|hash|html|image|index|internal|io|log|maps|math|mime|net|os|path|plugin|reflect|regexp|runtime|slices|sort|strconv|strings|sync|syscall|testing|text|time|unicode|unsafe)$/;

/** The modules that an import path can belong to, longest first. A path that can only be a module gives itself. */
export function listEnclosingModules(importPath: string): string[] {
  const parts = importPath.split('/');
  if (parts[0] === 'cmd' || STANDARD_ROOT.test(parts[0] ?? '')) {
    return [parts[0] === 'cmd' ? 'toolchain' : 'stdlib'];
  }
  // What comes before `/v2` is another major version, and so another module.
  const major = parts.findIndex((part, at) => at > 0 && /^v([2-9]|[1-9]\d+)$/.test(part)) + 1;
  const root = THREE_PARTS.test(importPath) ? 3 : 2;
  const shortest = Math.min(major === root + 1 ? major : root, parts.length);
  return parts.slice(shortest - 1).map((_, at) => parts.slice(0, parts.length - at).join('/'));
}
