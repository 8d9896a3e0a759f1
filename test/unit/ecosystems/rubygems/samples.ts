import { type EcosystemSamples } from '../sampleTypes';

export const samples: EcosystemSamples = {
  files: {
    Gemfile: {
      file: 'Gemfile',
      text: `source 'https://example.org'
gem 'markup', '~> 1.13', ">= 1.13.0", require: false # why
gem("pinned", # why
  "2.0.1")
group :development, :test do
  if ENV['CI']
    gem 'fork', github: 'acme/fork'
  end
  gem 'lint'
end
path 'engines' do
  gem 'ours'
end
gem 'debug', groups: %i[development test]
gem 'last'
`,
      expected: [
        '2 markup ?',
        '3 pinned 2.0.1',
        '7 fork ? remote',
        '9 lint ?',
        '12 ours ? workspace',
        '14 debug ?',
        '15 last ?',
      ],
    },
    Bundler: {
      file: 'Gemfile.lock',
      text: `PATH
  remote: .
  specs:
    shop (0.1.0)

GEM
  remote: https://example.org/
  specs:
    markup (1.13.0-x86_64-linux)
      racc (~> 1.4)
    racc (1.6.0.rc1)

DEPENDENCIES
  markup (= 1.13.0)
`,
      expected: ['4 shop 0.1.0 workspace', '9 markup 1.13.0', '11 racc 1.6.0.rc1'],
    },
  },
  versions: ['0.9', '1.0.0.a', '1.0.0.rc1', '1.0.0', '1.0.0.1', '1.2', '1.10'],
  names: { same: [], different: [['web_kit', 'web-kit']], invalid: ['web/kit'] },
  packageUrl: ['web_kit', '1.2.0', 'pkg:gem/web_kit@1.2.0'],
  projects: {
    Bundler: {
      files: {
        Gemfile: "source 'https://example.org'\ngem 'web'\n",
        'Gemfile.lock': `GEM\n  remote: https://example.org/\n  specs:\n    base (1.0.12)\n    web (1.0.12)\n      base (>= 1)\n      zip (>= 1)\n    zip (1.0.12)\n\nPLATFORMS\n  ruby\n\nDEPENDENCIES\n  web\n\nCHECKSUMS\n  web (1.0.12) sha256=${'0a'.repeat(32)}\n`,
      },
      lockfile: 'Gemfile.lock',
    },
  },
};
