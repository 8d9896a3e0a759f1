import type { Readers } from '../ecosystem';
import { readDepsJson, readPackagesLock, readProjectAssets } from './lockfiles';
import type { NUGET_META } from './meta';
import { readFileBasedApp } from './fileBasedApp';
import { readPackagesConfig } from './packagesConfig';
import { readProjectFile, readSharedFile } from './project';

export const NUGET_READERS: Readers<typeof NUGET_META> = {
  'project.csproj': readProjectFile,
  'Directory.Packages.props': readSharedFile,
  'packages.config': readPackagesConfig,
  'packages.lock.json': readPackagesLock,
  'project.assets.json': readProjectAssets,
  'app.deps.json': readDepsJson,
  'app.cs': readFileBasedApp,
  'script.csx': readFileBasedApp,
};
