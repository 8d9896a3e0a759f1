/** The SARIF or the JSON rows of `check` or `findings`. It needs no parsing, as an incomplete file counts too. */
export function isOwnOutput(text: string): boolean {
  // A merged SARIF file has other tools' runs too.
  const isSarif =
    /"driver":\s*\{\s*"name":\s*"cve-lens"/.test(text) && text.match(/"driver"\s*:/g)?.length === 1;
  return isSarif || /^\{"verdict":"[a-z-]+","verdict_reason":/.test(text);
}

/** For an SBOM that `sbom` wrote: the file of its first project, from the working folder. Its start is enough. */
export function findOwnSbomSource(text: string): string | undefined {
  return /"name":\s*"cve-lens"[^]{0,1000}?"bom-ref":\s*"project:[^:"]+:([^"]+)"/.exec(text)?.[1];
}
