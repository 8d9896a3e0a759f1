/** OSV's name for a package: its git URL as `host/owner/repository`, without a user, a port or `.git`. */
export function swiftPackageName(url: string): string {
  return url
    .trim()
    .replace(/^(?:[a-z+]+:\/\/)?(?:[^/]*@)?/i, '')
    .replace(/^([^/:]+):(?:\d+\/|\/)?/, '$1/')
    .replace(/(?:\.git)?\/?$/i, '');
}

/** What SwiftPM tells packages apart by, and what a few advisories name: the repository, in lower case. */
export function swiftIdentity(url: string): string {
  return swiftPackageName(url).split('/').at(-1)?.toLowerCase() ?? '';
}

export function isLocalPath(url: string): boolean {
  return /^(?:file:|[./~]|[a-z]:[\\/])/i.test(url);
}
