import { type Sample } from '../sampleTypes';

const spdxPackage = (purl) => {
  const name = purl.split(/[/@]/)[1];
  const reference = {
    referenceCategory: 'PACKAGE-MANAGER',
    referenceType: 'purl',
    referenceLocator: `pkg:${purl}`,
  };
  return JSON.stringify({ SPDXID: `SPDXRef-${name}`, name, externalRefs: [reference] });
};

export const SBOM_SAMPLES: Record<string, Sample> = {
  CycloneDX: {
    file: 'shop.cdx.json',
    text: `{ "bomFormat": "CycloneDX", "specVersion": "1.5", "metadata": { "component": { "bom-ref": "shop" } }, "components": [
  { "type": "library", "name": "web", "bom-ref": "web", "purl": "pkg:npm/web@4.1.0", "components": [
    { "type": "library", "name": "qs", "bom-ref": "qs", "purl": "pkg:npm/qs@6.7.0", "scope": "excluded" }] },
  { "type": "library", "name": "json", "purl": "pkg:maven/org.x/json@2.9.1?type=jar" },
  { "type": "library", "name": "zlib", "purl": "pkg:deb/debian/zlib@1.2" }
], "dependencies": [{ "ref": "shop", "dependsOn": ["web"] }, { "ref": "web", "dependsOn": ["qs"] }] }`,
    expected: ['2 web 4.1.0', '3 qs 6.7.0', '4 org.x:json 2.9.1'],
  },
  SPDX: {
    file: 'shop.spdx.json',
    text: `{ "spdxVersion": "SPDX-2.3", "SPDXID": "SPDXRef-DOCUMENT", "documentDescribes": ["SPDXRef-shop"], "packages": [
${['npm/shop@1.0.0', 'npm/web@4.1.0', 'pypi/open@%3E%3D1', 'gem/markup@1.13.0-java'].map(spdxPackage).join(',\n')}
], "relationships": [
  { "spdxElementId": "SPDXRef-web", "relationshipType": "DEV_DEPENDENCY_OF", "relatedSpdxElement": "SPDXRef-shop" }] }`,
    expected: ['3 web 4.1.0', '4 open ?', '5 markup 1.13.0'],
  },
};
