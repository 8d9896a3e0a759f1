import assert from 'node:assert/strict';
import { contributes } from '../../../package.json';
import { TOOLS } from '../../../src/tools';
import { toolJsonSchema } from '../../../src/tools/jsonSchema';
import { TOOL_NAMES } from '../../../src/tools/names';

describe('the tools in package.json', () => {
  it('are the defined ones, with their titles, descriptions and input', () => {
    assert.deepEqual(
      contributes.languageModelTools.map(({ name, displayName, modelDescription, inputSchema }) => ({
        name,
        displayName,
        modelDescription,
        inputSchema,
      })),
      TOOL_NAMES.map(({ name, inEditor }) => ({
        name: inEditor,
        displayName: TOOLS[name].title,
        modelDescription: `${TOOLS[name].description} Read-only.`,
        inputSchema: toolJsonSchema(TOOLS[name].input),
      })),
    );
  });
});
