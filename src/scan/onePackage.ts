import { LensError } from '../base/errors';
import { type Ecosystem, UNKNOWN_USAGE } from '../model/findings';
import type { FindingsList } from '../model/findingsList';
import { isComparable } from '../ecosystems/versions';
import { FindingAnswers } from './answers';
import { NO_REVIEW, type ScanPorts } from './host';
import type { ScanOptions } from './options';
import { checkInventory } from './origins/dependencies';
import { Steps } from './steps';

export interface WantedPackage {
  readonly ecosystem: Ecosystem;
  readonly name: string;
  readonly version: string;
}

/** No advisory matches a name in another form, which would read as a clean result. */
const NAME_FORMS: Record<Ecosystem, readonly [form: RegExp, example: string]> = {
  npm: [/^(@[^\s/@]+\/)?[^\s/@:]+$/, '@babel/core'],
  PyPI: [/^[\w.-]+$/, 'requests'],
  Go: [/^[\w.~/+-]+$/, 'golang.org/x/net'],
  'crates.io': [/^[\w-]+$/, 'serde'],
  Maven: [/^[\w.-]+:[\w.-]+$/, 'org.yaml:snakeyaml'],
  RubyGems: [/^[\w.-]+$/, 'rails'],
  Packagist: [/^[\w.-]+\/[\w.-]+$/, 'symfony/console'],
  NuGet: [/^[\p{L}\w.-]+$/u, 'Newtonsoft.Json'],
  'GitHub Actions': [/^[\w.-]+\/[\w./-]+$/, 'actions/checkout'],
};

/** The findings of a project that has only this package. No project file is read, and no ignore file applies. */
export async function checkPackage(
  context: ScanPorts,
  wanted: WantedPackage,
  { scoring, privatePackages }: Pick<ScanOptions, 'scoring' | 'privatePackages'>,
): Promise<FindingsList> {
  requireExact(wanted);
  const options: ScanOptions = {
    locations: [],
    roots: [],
    base: undefined,
    dependencies: 'osv',
    scoring,
    privatePackages,
  };
  const packages = [{ ...wanted, ...UNKNOWN_USAGE, file: '', line: 1, unchecked: null }];
  const contributions = [await checkInventory(context, { packages, files: [], problems: [] }, options)];
  const answers = new FindingAnswers(context.host);
  const loaded = { options, contributions, answers, fileProblems: [], review: NO_REVIEW };
  const steps = new Steps();
  // An answer can name an alias, which is then looked up too.
  const nextIds = (): string[] => answers.nextIds(steps.unrated(loaded), () => true, false);
  for (let ids = nextIds(); ids.length > 0; ids = nextIds()) {
    await answers.fetch(ids, { depth: 'verdict', isLive: false });
  }
  return steps.result(loaded);
}

function requireExact({ ecosystem, name, version }: WantedPackage): void {
  const [form, example] = NAME_FORMS[ecosystem];
  if (!form.test(name)) {
    throw new LensError('bad-input', `That is not a package name in ${ecosystem}. Example: ${example}.`);
  }
  // npm and Cargo read "4.17" as a range.
  const isShort = ['npm', 'crates.io'].includes(ecosystem) && !/^v?\d+\.\d+\.\d/.test(version);
  if (isShort || /\.x$/i.test(version) || !isComparable(ecosystem, version)) {
    throw new LensError(
      'bad-input',
      'Give one exact version, such as 1.2.3. A range, a tag or a commit cannot be checked.',
    );
  }
}
