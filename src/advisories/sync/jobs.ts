import type { EcosystemName } from '../../model/findings';
import type { WriteTotals } from '../database/writer';
import type { DatabaseBuildRequest } from './build';
import type { ChangesRequest } from './changes';
import type { ProjectFolder } from './projectEcosystems';

// The code loads with the first of these jobs, not with every thread.
export const advisoryJobs = {
  buildAdvisories: async (
    request: DatabaseBuildRequest,
    emit: (share: number) => void,
  ): Promise<WriteTotals> => (await import('./build')).buildDatabase(request, emit),
  findAdvisoryChanges: async (request: ChangesRequest): Promise<string[] | undefined> =>
    (await import('./changes')).findChanges(request),
  findEcosystems: async (folders: readonly ProjectFolder[]): Promise<EcosystemName[]> =>
    (await import('./projectEcosystems')).findEcosystems(folders),
};
