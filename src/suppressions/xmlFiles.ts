import path from 'node:path';
import { MIB } from '../base/sizes';
import { readHead } from './ignoreFiles';

// Dependency-Check's file can have any name, and reading every XML file of a workspace is slow.

/** Where a project passes a suppression file to Dependency-Check. */
export const BUILD_FILE_NAMES = [
  'pom.xml',
  'build.xml',
  '*.gradle',
  '*.gradle.kts',
  'build.sbt',
  'jenkinsfile',
  '.gitlab-ci.yml',
  'azure-pipelines.yml',
  '.github/workflows/*.yml',
  '.github/workflows/*.yaml',
];

const LIKELY_NAME = /suppress|dependency.?check|owasp|false.?positive|\bcves?\b/i;

/** By its own name or its folder's. */
export function hasLikelyName(file: string): boolean {
  return LIKELY_NAME.test(`${path.basename(path.dirname(file))}/${path.basename(file)}`);
}

/** The names of the XML files that a build file mentions, if it mentions suppressions at all. */
export async function xmlNamesIn(buildFile: string): Promise<string[]> {
  const text = await readHead(buildFile, MIB);
  const words = /suppress/i.test(text) ? text.toLowerCase().split(/[^\p{L}\p{N}_.-]+/u) : [];
  return words.filter((word) => word.endsWith('.xml'));
}
