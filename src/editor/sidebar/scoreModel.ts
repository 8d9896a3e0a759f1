import { noop } from 'es-toolkit';
import { modelName, type ModelScore } from '../../model/models';
import { formatPercent, formatScore } from '../../model/wording';

/** The scoring model that a view names once, in its description: that of the first score that it draws. */
export class ScoreModel {
  private model: string | undefined;

  constructor(private readonly onChange: (name: string) => void = noop) {}

  /** "64%", and the model's name only if it is not the view's. */
  readonly format = (score: ModelScore | null): string => {
    if (score && this.model === undefined) {
      this.model = score.model;
      this.onChange(modelName(score.model));
    }
    return score && score.model === this.model
      ? formatPercent(score.score, score.threshold)
      : formatScore(score);
  };
}
