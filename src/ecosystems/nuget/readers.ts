import type { Readers } from '../ecosystem';
import { readDepsJson } from './depsJson';
import type { NUGET_META } from './meta';
import { readFileBasedApp } from './fileBasedApp';
import { readPackagesConfig } from './packagesConfig';
import { readPackagesLock } from './packagesLock';
import { readProjectFile, readSharedFile } from './project';
import { readProjectAssets } from './projectAssets';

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
