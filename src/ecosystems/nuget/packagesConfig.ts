import { attributeSpan, elementsAt, parseXml } from '../../syntax/xml';
import type { ReadContext } from '../readContext';
import { type Entry, type Listing, notThisFormat } from '../dependency';
import { exactIntervalVersion } from '../intervals';
import { toRequirement } from '../variables';
import { attributeValue } from './msbuildFile';

/** It lists transitive packages too, and doesn't say which those are. */
export function readPackagesConfig(text: string, { file }: ReadContext): Listing {
  const root = parseXml(text);
  if (root.name !== 'packages') {
    throw notThisFormat('a NuGet package list', '<packages> element');
  }
  const entries = elementsAt(root, 'package').map((element): Entry => {
    const version = attributeValue(text, file, element, 'version');
    return {
      name: element.attributes.id ?? '',
      version: exactIntervalVersion(version.text),
      span: attributeSpan(text, element, 'id') ?? element.content,
      source: 'registry',
      requirement: toRequirement(version, file),
      direct: null,
      dev: /^true$/i.test(element.attributes.developmentDependency ?? ''),
    };
  });
  return { entries };
}
