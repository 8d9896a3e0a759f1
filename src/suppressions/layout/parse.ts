import { parseJson } from '../../syntax/json';
import { parseToml } from '../../syntax/toml';
import { parseYaml } from '../../syntax/yaml';
import { IgnoreSource } from './source';

export function jsonSource(text: string): IgnoreSource {
  return new IgnoreSource(text, 'json', parseJson(text));
}

export function tomlSource(text: string): IgnoreSource {
  return new IgnoreSource(text, 'toml', parseToml(text));
}

/** The scanners read a file's first document only. */
export function yamlSource(text: string): IgnoreSource {
  return new IgnoreSource(text, 'yaml', parseYaml(text)[0]);
}
