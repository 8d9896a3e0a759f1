import type { Impact } from '../model/impact';
import { advisoriesFor } from '../advisories/find';
import type { Pipeline } from '../scan/pipeline';
import { affectedEcosystems } from './problems';
import { assessImpact } from './impactOf';

/**
 * Says whether a canonical id affects the pipeline's project. Only ids leave this machine. It does not
 * wait for the pipeline: while that reads the project's files, the answer may be pending.
 */
export async function findImpact(pipeline: Pipeline, id: string): Promise<Impact> {
  const { context, result, inputs } = pipeline;
  const found = await advisoriesFor(context, id, affectedEcosystems(result.inventory));
  // Files that were read meanwhile may use an ecosystem whose advisories were not looked for.
  return inputs.isLoading && !pipeline.inputs.isLoading
    ? findImpact(pipeline, id)
    : assessImpact(id, found, pipeline.result, pipeline.inputs);
}
