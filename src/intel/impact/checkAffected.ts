import { ECOSYSTEMS } from '../../core/findings';
import type { Impact } from '../../core/impact';
import { advisoriesFor } from '../advisories/find';
import type { Pipeline } from '../findings/pipeline';
import { ecosystemsOf } from './gaps';
import { impactOf } from './impactOf';

/**
 * Says for each canonical id whether it affects the pipeline's project. Only ids leave this machine.
 * It does not wait for the pipeline: while that reads the project's files, an answer may be pending.
 */
export function checkAffected(pipeline: Pipeline, ids: readonly string[]): Promise<Impact[]> {
  const check = async (id: string): Promise<Impact> => {
    const { result, inputs, context } = pipeline;
    const found = await advisoriesFor(
      context,
      id,
      inputs.isLoading ? ECOSYSTEMS : ecosystemsOf(result.inventory),
    );
    return impactOf(id, found, pipeline.result, pipeline.inputs);
  };
  return Promise.all(ids.map(check));
}
