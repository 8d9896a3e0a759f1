import type { SourceFacts } from '../../syntax/source/facts';
import type { SourceRequest } from './readSources';

export const usageJobs = {
  readSources: async (request: SourceRequest): Promise<Map<string, SourceFacts>> =>
    (await import('./readSources')).readSources(request),
};
