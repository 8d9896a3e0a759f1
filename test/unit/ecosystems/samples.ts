import fs from 'node:fs';
import { createRequire } from 'node:module';
import path from 'node:path';
import type { Ecosystem } from '../../../src/ecosystems/ecosystem';
import type { EcosystemSamples, Sample } from './sampleTypes';
import { SBOM_SAMPLES } from './sbom/samples';

export { NPM_LOCKFILES, PACKAGE_JSON } from './npm/samples';

const load = createRequire(__filename);
const SOURCES = path.join(__dirname, '../../../src/ecosystems');

/** Every ecosystem's folder, with the samples in the folder of that name here. */
export const FOLDERS: { ecosystem: Ecosystem; samples: EcosystemSamples }[] = fs
  .readdirSync(SOURCES)
  .filter((folder) => fs.existsSync(path.join(SOURCES, folder, 'index.ts')))
  .map((folder) => ({
    ecosystem: Object.values<Ecosystem>(load(path.join(SOURCES, folder, 'index.ts')))[0],
    samples: load(`./${folder}/samples.ts`).samples,
  }));

export const SAMPLES: Record<string, Sample> = Object.assign(
  {},
  SBOM_SAMPLES,
  ...FOLDERS.map(({ samples }) => samples.files),
);
