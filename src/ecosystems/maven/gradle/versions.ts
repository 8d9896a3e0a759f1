import { compareVersions } from '../../versions';
import { exactIntervalVersion } from '../../intervals';
import { checkDependencyCount } from '../../limits';
import type { Library } from './library';

type Version = Library['version'];

/** Longer than any real `group:artifact`. */
const MAX_NAME_LENGTH = 200;

/** What decides which dependencies a statement applies to. */
export interface Level {
  /** The names of the blocks around it, outermost first. */
  readonly blocks: readonly string[];
  /** Only its variables and its rules for all projects count: it belongs to another project. */
  readonly isOuter: boolean;
}

/** All that can give a dependency another version than the one that it declares. */
export class GradleVersions {
  private readonly managed = new Map<string, Version>();
  /** These three are by `toKey`. */
  private readonly constrained = new Map<string, Version>();
  private readonly forced = new Map<string, Version>();
  private readonly rules = new Map<string, Version>();

  manage({ name, version }: Library, level: Level): void {
    checkDependencyCount(this.managed.set(name, version).size);
    if (level.blocks.includes('constraints')) {
      this.constrained.set(ruleKey(level, name), version);
    }
  }

  force({ name, version }: Library, level: Level): void {
    checkDependencyCount(this.forced.set(ruleKey(level, name), version).size);
  }

  /** @param version Undefined makes the version of what the rule names unknown. */
  addRule(subject: string, version: Version, level: Level): void {
    const key = ruleKey(level, subject);
    const disagrees = this.rules.has(key) && this.rules.get(key)?.text !== version?.text;
    checkDependencyCount(this.rules.set(key, disagrees ? undefined : version).size);
  }

  of({ name, version = this.managed.get(name) }: Library, level: Level): Version {
    const ruled = ruleSubjects(name)
      .map((subject) => ruleKey(level, subject))
      .filter((key) => this.rules.has(key))
      .map((key) => this.rules.get(key));
    if (ruled.length > 0) {
      return ruled.length === 1 ? ruled[0] : undefined;
    }
    return (
      this.forced.get(ruleKey(level, name)) ??
      higherVersion(version, this.constrained.get(ruleKey(level, name)))
    );
  }
}

/** The subjects of the rules that may apply to a dependency. */
function ruleSubjects(name: string): string[] {
  const parts = name.slice(0, MAX_NAME_LENGTH).split(':');
  const starts = parts.flatMap((part) =>
    [...part.matchAll(/[.-]|$/g)].map(({ index }) => part.slice(0, index)),
  );
  return [name, `${parts[0]}:`, ...new Set(starts)];
}

/** A rule for the build's own plugins, or for other projects, does not change this project's versions. */
function ruleKey({ blocks, isOuter }: Level, name: string): string {
  const apart = isOuter ? /^buildscript$/ : /^(buildscript|subprojects|project|configure)$/;
  return [...blocks.filter((block) => apart.test(block)), name].join(' ');
}

/** Gradle resolves a conflict to the higher version. */
function higherVersion(declared: Version, constraint: Version): Version {
  const [own, other] = [declared, constraint].map((version) => version && exactIntervalVersion(version.text));
  return own && other && compareVersions('Maven', other, own) > 0 ? constraint : declared;
}
