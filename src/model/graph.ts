import type { Span } from '../base/span';
import type { EcosystemName, Usage } from './findings';

/** The versions that a manifest allows, as it writes them. */
export interface Requirement extends Span {
  readonly value: string;
  /** The absolute path of the file that the span is in, if that is another one, such as a parent pom. */
  readonly file?: string;
}

/** What a dependency file says of one package. What it doesn't tell is left undefined. */
export interface PackageFacts {
  /** Its name in the registry, whatever alias the file gives it. Maven's is `group:artifact`. */
  readonly name: string;
  /** Null unless the file fixes one version. */
  readonly version: string | null;
  /** The version names a branch, which moves, and so can't be checked. */
  readonly isBranch?: boolean;
  /** Where the file names it, or else the direct dependency that brings it in. */
  readonly span: Span;
  /** `workspace` is the project's own code. `remote` comes from git or a URL. */
  readonly source: 'registry' | 'workspace' | 'remote';
  /** The URL of its registry or of its archive there, where the file records one. */
  readonly registry?: string;
  /** In a manifest. */
  readonly requirement?: Requirement;
  /** The name that it is installed and imported under, if that is another one. */
  readonly alias?: string;
  /** Those of its archives, each as `sha512-BASE64` or `sha256:HEX`. `decodeHash` reads both. */
  readonly hashes?: readonly string[];
  /** It ships inside its parent's archive, so only an upgrade of the parent changes it. */
  readonly isBundled?: boolean;
  /** The names of the packages inside its archive, from a format that gives those no entry. */
  readonly bundles?: readonly string[];
  /** The packages whose place it takes, as a fork does. */
  readonly replaces?: readonly string[];
  readonly isDeprecated?: boolean;
  /** The programs that it installs. */
  readonly commands?: readonly string[];
  /** The names of its peers, from a format whose edges may lack them. */
  readonly peers?: readonly string[];
  /** The name that was asked for, where the registry has moved the package to another. */
  readonly relocatedFrom?: string;
}

/** One installed copy of a package, or the line of a manifest that asks for one. */
export interface PackageNode extends PackageFacts {
  readonly ecosystem: EcosystemName;
  /** The absolute path of the file that `span` is in. */
  readonly file: string;
  /** That of `span`, from 1. */
  readonly line: number;
}

/** How one package depends on another. */
export interface EdgeFacts {
  /** Left out for a plain dependency. */
  readonly kind?: 'peer' | 'optional' | 'extra';
  /** On an edge from the project's own code: whether it is only for development. */
  readonly dev?: boolean;
}

export interface Edge extends EdgeFacts {
  /** Null for the project's own code. */
  readonly from: PackageNode | null;
  readonly to: PackageNode;
  /** The versions that `from` allows, where the files have them. */
  readonly range?: string;
  /** On a direct edge: the absolute folder of the workspace member that declares it, if that is known. */
  readonly member?: string;
  /** On a direct edge: the manifest's line. Without a lockfile it is `to` itself. */
  readonly declaration?: PackageNode;
}

/** What a project installs, and what depends on what. A format without edges gives only nodes. */
export interface Graph {
  /** Those whose source is `workspace` are the project's own packages. */
  readonly nodes: readonly PackageNode[];
  /** One for each line of a manifest that leads to a node, and for each other node that is known to be direct. */
  readonly directEdges: readonly Edge[];
  /** False if its files don't record what depends on what. */
  readonly hasEdges: boolean;
  /** The copies at this version, else those whose version is open. With no version, all of that name. */
  find(name: string, version: string | null): PackageNode[];
  edgesFrom(node: PackageNode): Edge[];
  /** The direct edges come first. */
  edgesTo(node: PackageNode): Edge[];
  /** Every line that sets the node's version. Unlike the direct edges, they include a catalog's entry. */
  declarationsOf(node: PackageNode): readonly PackageNode[];
  usageOf(node: PackageNode): Usage;
  /** A shortest path from each direct dependency that leads to the node, shortest first. */
  pathsTo(node: PackageNode): PackageNode[][];
  /** Every node on any path to these. */
  ancestorsOf(nodes: readonly PackageNode[]): Set<PackageNode>;
}

/** The algorithm in lower case, such as `sha256`, and the digest in hexadecimal. */
export function decodeHash(hash: string): { algorithm: string; hex: string } | undefined {
  const [, algorithm, hex, base64] =
    /^([a-z\d]+)(?::([\da-f]+)|-((?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=)?))$/i.exec(hash) ?? [];
  const digest =
    hex ?? atob(base64 ?? '').replace(/./gs, (byte) => byte.charCodeAt(0).toString(16).padStart(2, '0'));
  return algorithm && digest ? { algorithm: algorithm.toLowerCase(), hex: digest.toLowerCase() } : undefined;
}
