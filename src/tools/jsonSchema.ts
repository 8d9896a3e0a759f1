import { toJsonSchema } from '@valibot/to-json-schema';
import { omit } from 'es-toolkit';
import type { GenericSchema } from 'valibot';

/** An object's schema, in the form that MCP and package.json both take. */
export function toolJsonSchema(schema: GenericSchema): { type: 'object' } {
  const converted = toJsonSchema(schema, { ignoreActions: ['transform', 'trim'] });
  return { ...omit(converted, ['$schema']), type: 'object' };
}
