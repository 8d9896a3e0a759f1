import { attributeSpan, elementsAt, parseXml } from '../../../syntax/xml';
import { type Entry, type Listing, notThisFormat } from '../../dependency';

/** It lists all that the build downloads, and so serves as a lockfile for every project of the build. */
export function readVerificationMetadata(text: string): Listing {
  const root = parseXml(text);
  if (root.name !== 'verification-metadata') {
    throw notThisFormat("Gradle's verification metadata", '<verification-metadata> element');
  }
  const entries = elementsAt(root, 'components', 'component').map((component): Entry => {
    const { group, name: artifact, version } = component.attributes;
    const name = [group, artifact].filter(Boolean).join(':');
    return {
      name,
      version: group && artifact && version ? version : null,
      span: attributeSpan(text, component, 'name') ?? component.content,
      source: 'registry',
      hashes: elementsAt(component, 'artifact')
        .filter(({ attributes }) => !/\.(pom|module)$/.test(attributes.name ?? ''))
        .flatMap((file) => elementsAt(file, 'sha256'))
        .map(({ attributes }) => `sha256:${attributes.value ?? ''}`),
      keys: [name],
    };
  });
  const [trusted] = elementsAt(root, 'configuration', 'trusted-keys', 'trusted-key');
  return {
    entries,
    problems: trusted ? [{ code: 'gradle-keys-trusted', severity: 'note', span: trusted }] : [],
  };
}
