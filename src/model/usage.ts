import type { Usage } from './findings';
import { joinParts } from './wording';

/** "Transitive dependency · Development only · Through jest → glob". Empty if the files don't tell. */
export function describeUsage({ direct, dev, path }: Usage): string {
  return joinParts(
    direct !== null && `${direct ? 'Direct' : 'Transitive'} dependency`,
    dev && 'Development only',
    path.length > 1 && `Via ${path.join(' → ')}`,
  );
}
