import { isText, membersAt, type SyntaxNode } from '../../syntax/tree';
import type { Need } from '../dependency';

/** Each target framework has its own graph. A runtime's, such as `net8.0/linux-x64`, adds to its framework's. */
export function keyIn(target: string, name: string): string {
  return `${target.replace(/\/.*/, '')} ${name}`.toLowerCase();
}

export function nugetHashes(base64: string | undefined): string[] | undefined {
  return base64 ? [base64.replace(/^(sha512-)?/, 'sha512-')] : undefined;
}

export function readNuGetNeeds(target: string, library: SyntaxNode): Need[] {
  return membersAt(library, 'dependencies').map(({ key, value }) => ({
    key: keyIn(target, key),
    name: key,
    range: isText(value) ? value.value : undefined,
  }));
}
