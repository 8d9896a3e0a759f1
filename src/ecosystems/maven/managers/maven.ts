import type { ManifestEdit } from '../../../model/fixPlan';
import { addChildElement } from '../../../syntax/layout/addElement';
import { escapeXml } from '../../../syntax/layout/elements';
import { Lines, replace } from '../../../syntax/layout/lines';
import { elementsAt, parseXml, type XmlElement } from '../../../syntax/xml';
import { hasFormat } from '../../managers';
import type { Declaration, PackageManager, Upgrade } from '../../packageManager';
import { isSinglePackagePatch } from '../../versions';
import { isCoordinates } from '../gradle/library';
import { childText } from '../pom/pomFile';
import { JVM_RULES, programOrWrapper } from './jvm';
import { listCachedVersions, MAVEN_TRIAL, resolveWithMaven } from './mavenTool';

const MANAGED = ['dependencyManagement', 'dependencies'];

export const maven: PackageManager = {
  name: 'Maven',
  handles: hasFormat('pom.xml'),
  resolve: resolveWithMaven,
  trial: MAVEN_TRIAL,
  ...JVM_RULES,
  install: (upgrade, folder) => ({
    words: [programOrWrapper(upgrade, folder, 'mvn', 'mvnw'), 'verify'],
    packages: [],
  }),
  override: (upgrade) => (isCoordinates(upgrade.name) ? { edits: setOwnVersion(upgrade) } : undefined),
  isEditable: (declaration, upgrade) =>
    !upgrade.isApart &&
    !(
      isSinglePackagePatch(upgrade.ecosystem, upgrade.from, upgrade.to) &&
      isSharedProperty(upgrade, declaration)
    ),
  listCachedVersions,
  // A parent pom or a BOM may manage the version.
  followsParent: ({ source }) => !/<parent>|<scope>\s*import/.test(source.text),
  findObstacle({ entries, to }) {
    const oldName = entries.find(({ direct, relocatedFrom }) => direct && relocatedFrom)?.relocatedFrom;
    return oldName ? { code: 'relocated', oldName, fix: to } : undefined;
  },
};

/** Whether the version is in a property that something else uses too, such as a BOM or a plugin. */
function isSharedProperty(
  { project, source }: Upgrade,
  { dependency: { requirement } }: Declaration,
): boolean {
  const file = requirement?.file ?? source.file;
  const before = project.readText(file)?.slice(0, requirement?.start).trimEnd() ?? '';
  const tag = before.slice(before.lastIndexOf('<') + 1, -1);
  const texts = [...new Set([file, source.file])].map((each) => project.readText(each) ?? '');
  // A property that no local pom uses is one of a published parent.
  return tag !== 'version' && texts.join('\n').split(`\${${tag}}`).length !== 2;
}

/** Sets the artifact's version where the pom has one for it, or else in `dependencyManagement`. */
function setOwnVersion({ source: { file, text }, name, to: version }: Upgrade): ManifestEdit[] {
  const project = parseXml(text);
  const [groupId = '', artifactId = ''] = name.split(':');
  const named = (...path: string[]): XmlElement[] =>
    elementsAt(project, ...path, 'dependency').filter(
      (each) =>
        childText(each, 'artifactId') === artifactId &&
        (childText(each, 'groupId') === groupId || childText(each, 'groupId').includes('${')),
    );
  const written = [...named('dependencies'), ...named(...MANAGED)].flatMap((each) =>
    elementsAt(each, 'version'),
  );
  if (written.length > 0) {
    return written.map(({ content }) => ({ kind: 'replace', file, ...replace(content, version) }));
  }
  const field = (tag: string, value: string): string => `<${tag}>${escapeXml(value)}</${tag}>`;
  const [unversioned] = named(...MANAGED);
  if (unversioned) {
    return [
      {
        kind: 'replace',
        file,
        ...addChildElement(new Lines(text), unversioned, [field('version', version)]),
      },
    ];
  }
  const lines = Object.entries({ groupId, artifactId, version }).map(([tag, value]) => field(tag, value));
  return [{ kind: 'xml', file, path: MANAGED, tag: 'dependency', lines, before: 'dependencies' }];
}
