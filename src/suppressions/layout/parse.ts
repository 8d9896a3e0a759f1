import { parseJson } from '../../syntax/json';
import { parseToml } from '../../syntax/toml';
import { parseYaml } from '../../syntax/yaml';
import { Source } from './source';

export function jsonSource(text: string): Source {
  return new Source(text, 'json', parseJson(text));
}

export function tomlSource(text: string): Source {
  return new Source(text, 'toml', parseToml(text));
}

/** The scanners read a file's first document only. */
export function yamlSource(text: string): Source {
  return new Source(text, 'yaml', parseYaml(text)[0]);
}
