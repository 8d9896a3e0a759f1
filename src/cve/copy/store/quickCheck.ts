import * as v from 'valibot';
import { isTooDeep } from '../../../base/validate';

type Check = (value: unknown) => boolean;

function isContainer(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null;
}

const isShallow: Check = (value) => !isTooDeep(value);

function isSchema(value: unknown): value is v.GenericSchema {
  return isContainer(value) && value.kind === 'schema';
}

/**
 * Turns a schema without defaults or transforms into a test of parsed JSON. Valibot builds a copy of all
 * that it checks, which makes an import a quarter slower: some ten seconds for all CVEs.
 */
export function quickCheck<T>(schema: v.GenericSchema<T, T>): (value: unknown) => value is T {
  const check = compile(schema);
  return (value): value is T => check(value);
}

function compile(schema: unknown): Check {
  if (!isContainer(schema)) {
    throw new TypeError('Expected a schema.');
  }
  switch ('pipe' in schema ? 'pipe' : schema.type) {
    case 'string':
      return (value) => typeof value === 'string';
    case 'number':
      return (value) => typeof value === 'number';
    case 'boolean':
      return (value) => typeof value === 'boolean';
    case 'unknown':
      return isShallow;
    case 'optional': {
      const check = compile(schema.wrapped);
      return (value) => value === undefined || check(value);
    }
    case 'nullish': {
      const check = compile(schema.wrapped);
      return (value) => value == null || check(value);
    }
    case 'array': {
      const check = compile(schema.item);
      return (value) => Array.isArray(value) && value.every(check);
    }
    case 'record':
      return members({}, compile(schema.value));
    case 'loose_object':
      return members(isContainer(schema.entries) ? schema.entries : {}, isShallow);
    default:
      return (value) => isSchema(schema) && v.is(schema, value);
  }
}

function members(entries: Record<string, unknown>, checkOther: Check): Check {
  const checks = new Map(Object.entries(entries).map(([key, schema]) => [key, compile(schema)]));
  const required = [...checks].filter(([, check]) => !check(undefined)).map(([key]) => key);
  return (value) => {
    if (!isContainer(value)) {
      return false;
    }
    for (const key in value) {
      if (!(checks.get(key) ?? checkOther)(value[key])) {
        return false;
      }
    }
    return required.every((key) => key in value);
  };
}
