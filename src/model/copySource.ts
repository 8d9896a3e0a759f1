/** @param source An offline copy's: `feeds`, `file`, or the URL of a service. */
export function describeCopySource(source: string): string {
  return source === 'feeds' ? 'the public feeds' : source === 'file' ? 'a bulk file' : source;
}

/** Where an answer is from: the offline copy, if that gave it, or else the source in use. */
export function describeOrigin(copySource: string | undefined, sourceInUse: string): string {
  return copySource === undefined ? sourceInUse : `offline copy from ${describeCopySource(copySource)}`;
}
