import { Generation } from './store/generation';
import type { CopyManifest } from './store/manifest';
import type { SqlSelection } from './store/querySql';

export interface CopyQuestion extends SqlSelection {
  readonly countAll: boolean;
}

export interface Found {
  /** The numbers of the records. */
  readonly numbers: number[];
  readonly total: number | undefined;
}

export function find(generation: Generation, question: CopyQuestion): Found {
  const numbers = generation.select(question);
  if (numbers.length < question.limit) {
    return { numbers, total: numbers.length };
  }
  return { numbers, total: question.countAll ? generation.count(question) : undefined };
}

/** The same as a job, since a query for a single letter takes longer than the editor may be blocked. */
export function findInCopy(order: { home: string; manifest: CopyManifest; question: CopyQuestion }): Found {
  const generation = new Generation(order.home, order.manifest);
  try {
    return find(generation, order.question);
  } finally {
    generation.close();
  }
}
