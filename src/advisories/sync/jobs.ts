import type { Ecosystem } from '../../model/findings';
import type { Totals } from '../database/writer';
import type { BuildRequest } from './build';
import type { ChangesRequest } from './changes';
import type { ProjectFolder } from './projectEcosystems';

// The code loads with the first of these jobs, not with every thread.
export const advisoryJobs = {
  buildAdvisories: async (request: BuildRequest, emit: (share: number) => void): Promise<Totals> =>
    (await import('./build')).buildDatabase(request, emit),
  findAdvisoryChanges: async (request: ChangesRequest): Promise<string[] | undefined> =>
    (await import('./changes')).findChanges(request),
  findEcosystems: async (folders: readonly ProjectFolder[]): Promise<Ecosystem[]> =>
    (await import('./projectEcosystems')).findEcosystems(folders),
};
