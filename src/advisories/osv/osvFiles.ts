const OSV_BUCKET = 'https://osv-vulnerabilities.storage.googleapis.com';

/** @param name `all.zip`, `modified_id.csv`, or an id with `.json`. */
export function osvFileUrl(ecosystem: string, name: string): string {
  return `${OSV_BUCKET}/${encodeURIComponent(ecosystem)}/${encodeURIComponent(name)}`;
}
