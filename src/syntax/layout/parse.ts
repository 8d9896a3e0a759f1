import { parseJson } from '../json';
import { parseToml } from '../toml';
import { parseYaml } from '../yaml';
import { ParsedText } from './source';

export function jsonSource(text: string): ParsedText {
  return new ParsedText(text, 'json', parseJson(text));
}

export function tomlSource(text: string): ParsedText {
  return new ParsedText(text, 'toml', parseToml(text));
}

/** The scanners read a file's first document only. */
export function yamlSource(text: string): ParsedText {
  return new ParsedText(text, 'yaml', parseYaml(text)[0]);
}
