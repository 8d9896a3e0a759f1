import type { SourceFacts } from '../../syntax/source/facts';
import type { SourceRequest } from './readSources';

export const usageJobs = {
  async loadSourceReaders(): Promise<void> {
    await import('./readSources');
  },
  readSources: async (request: SourceRequest): Promise<Map<string, SourceFacts>> =>
    (await import('./readSources')).readSources(request),
};
