import * as v from 'valibot';
import type { FindingsList } from '../model/findingsList';
import type { FixPlan } from '../model/fixPlan';
import type { Impact } from '../model/impact';
import type { Scoring } from '../model/models';
import { validate } from '../base/validate';
import type { Verdict } from '../model/verdict';
import type { ScanServices } from '../scan/setUp';
import type { LocalServices } from '../service/local/localSource';
import type { Review } from '../suppressions/reviewed';
import type { ToolResult } from './reply';
import type { EcosystemName } from '../model/findings';
import type { PrivateName } from '../model/inventory';
import type { CommandScope } from '../base/commandScope';

/** The project as it is now: the editor's workspace, or the PATHs of the MCP server. */
export interface ToolProject {
  /** @param query Empty for all findings. */
  findings(query: string, signal: AbortSignal): Promise<FindingsList>;
  suppressions(): Promise<Review>;
  checkAffected(ids: readonly string[]): Promise<Impact[]>;
  planFixes(level: Verdict): Promise<{ list: FindingsList; plan: FixPlan }>;
  /** What its own configuration takes from a private registry. */
  privateNames(ecosystem: EcosystemName): Promise<readonly PrivateName[]>;
  /** What a suggested command must keep to. */
  readonly scope: CommandScope;
  readonly showPath: (file: string) => string;
  /** What the user must do before the project's package names go to OSV. Undefined if they do already. */
  readonly osvHint: string | undefined;
}

export interface ToolContext {
  readonly engine: LocalServices & ScanServices;
  readonly scoring: Scoring;
  readonly privatePackages: readonly string[];
  /** Where the answers come from, such as "public feeds". */
  readonly sourceName: string;
  readonly project: ToolProject;
  readonly signal: AbortSignal;
}

/** A read-only tool for assistants. */
export interface Tool {
  readonly title: string;
  /** For the model. */
  readonly description: string;
  readonly input: v.GenericSchema;
  /** Fails with a `LensError` for bad input. */
  run(input: unknown, context: ToolContext): Promise<ToolResult>;
}

interface Definition<Input> extends Pick<Tool, 'title' | 'description'> {
  readonly input: v.GenericSchema<unknown, Input>;
  readonly run: (input: Input, context: ToolContext) => Promise<ToolResult>;
}

export function defineTool<Input>(definition: Definition<Input>): Tool {
  return {
    ...definition,
    run: async (input, context) =>
      definition.run(
        validate(definition.input, input ?? {}, 'bad-input', "The tool's input is invalid"),
        context,
      ),
  };
}

export function described<Schema extends v.GenericSchema>(
  schema: Schema,
  description: string,
): v.GenericSchema<v.InferInput<Schema>, v.InferOutput<Schema>> {
  return v.pipe(schema, v.description(description));
}
