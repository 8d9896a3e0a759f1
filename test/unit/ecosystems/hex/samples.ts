import type { EcosystemSamples } from '../sampleTypes';

const SUM = 'ab'.repeat(32);
const need = (name: string, range: string) =>
  `{:${name}, "${range}", [hex: :${name}, repo: "hexpm", optional: false]}`;
export const locked = (key: string, needs: string[] = [], name = key, repository = 'hexpm') =>
  `  "${key}": {:hex, :${name}, "1.0.12", "${SUM}", [:mix], [${needs.join(', ')}], "${repository}", "${SUM}"},\n`;
export const mixExs = (...dependencies: string[]) =>
  `defmodule App.MixProject do\n  defp deps, do: [\n${dependencies.map((each) => `    ${each},\n`).join('')}  ]\nend\n`;

export const samples: EcosystemSamples = {
  files: {
    'mix.exs': {
      file: 'mix.exs',
      text: mixExs(
        '{:plug, "~> 1.4"}',
        '{:feed_xml, "== 0.6.6", hex: :sweet_xml, only: [:dev, :test]}',
        '# {:gone, "~> 1.0"}',
        '{:fork, github: "acme/fork", branch: "a#b"}',
        '{:ours, in_umbrella: true}',
        '{:ok, "no version"}',
      ),
      expected: ['3 plug ?', '4 sweet_xml 0.6.6', '6 fork ? remote', '7 ours ? workspace'],
    },
    Mix: {
      file: 'mix.lock',
      text: `%{\n${locked('feed_xml', [], 'sweet_xml')}  "fork": {:git, "https://git.example.org/fork.git", "9298", [branch: "main"]},\n}`,
      expected: ['2 sweet_xml 1.0.12', '3 fork ? remote'],
    },
    'an old Mix': {
      file: 'mix.lock',
      text: `%{"cowboy": {:hex, :cowboy, "1.0.4", "${SUM}", [:rebar], [{:ranch, "~> 1.0", [hex: :ranch]}]},\n  "ranch": {:hex, :ranch, "1.2.1"}}`,
      expected: ['1 cowboy 1.0.4', '2 ranch 1.2.1'],
    },
  },
  versions: ['0.9.0', '1.0.0-rc.2', '1.0.0-rc.10', '1.0.0', '1.2.0', '1.10.0'],
  names: { same: [], different: [['plug', 'plug_crypto']], invalid: ['a-b'] },
  packageUrl: ['plug', '1.3.5', 'pkg:hex/plug@1.3.5'],
  projects: {
    Mix: {
      lockfile: 'mix.lock',
      files: {
        'mix.exs': mixExs('{:web, "~> 1.0"}'),
        'mix.lock': `%{\n${locked('base')}${locked('web', [need('base', '~> 1.0.0'), need('zip', '~> 0.9 or ~> 1.0')])}${locked('zip')}}\n`,
      },
    },
  },
};
