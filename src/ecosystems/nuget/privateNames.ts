import path from 'node:path';
import { indexBy } from '../../base/lists';
import type { NamePattern } from '../../model/inventory';
import { elementsAt, parseXml, type XmlElement } from '../../syntax/xml';
import { isRunBy, type ToolConfig } from '../privateRegistries';

const PUBLIC_REGISTRIES = ['nuget'];

/** The names that `packageSourceMapping` keeps from the public feed. Of the patterns that match a name, the longest wins. */
export function findPrivateNuGetNames(config: ToolConfig): NamePattern[] {
  const { folders, home, userFolders } = config;
  const files = [
    ...config.parse(folders, 'NuGet.Config', parseXml),
    ...config.parse([path.join(home, '.nuget'), ...userFolders], 'NuGet/NuGet.Config', parseXml),
  ];
  const sources = mergeSection(files, 'packageSources');
  const isPublic = (key: string): boolean =>
    isRunBy(sources.get(key)?.attributes.value ?? key, PUBLIC_REGISTRIES);
  const mapped = [...mergeSection(files, 'packageSourceMapping')].flatMap(([key, source]) =>
    elementsAt(source, 'package').map(({ attributes }) => ({
      key,
      pattern: attributes.pattern?.trim().toLowerCase() ?? '',
    })),
  );
  const byPattern = [...indexBy(mapped, ({ pattern }) => (pattern ? [pattern] : []))];
  const open = byPattern.flatMap(([pattern, all]) => (all.some(({ key }) => isPublic(key)) ? pattern : []));
  return (
    byPattern
      // A feed for every name is a mirror, unless the public packages are sent to the public feed by name.
      .filter(([pattern]) => !open.includes(pattern) && (pattern !== '*' || open.length > 0))
      .map(([pattern]) => ({
        pattern,
        except: open.filter((other) => pattern.endsWith('*') && other.startsWith(pattern.slice(0, -1))),
      }))
  );
}

/** A section's items by key. A nearer file replaces an item, and `<clear />` drops all before it. */
function mergeSection(nearestFirst: readonly XmlElement[], section: string): Map<string, XmlElement> {
  const items = new Map<string, XmlElement>();
  for (const { children } of nearestFirst.toReversed().flatMap((root) => elementsAt(root, section))) {
    for (const item of children) {
      if (item.name === 'clear') {
        items.clear();
      } else {
        items.set(item.attributes.key?.toLowerCase() ?? '', item);
      }
    }
  }
  return items;
}
