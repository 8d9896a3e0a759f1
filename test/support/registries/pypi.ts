import { createHash } from 'node:crypto';
import { inFolder, type Published, type Releases, startRegistry, zip } from './registry';

function serve(name: string, releases: Published[], url: string) {
  const files = {};
  const links = releases.map(({ version, dependencies, withdrawn, published, files: modules }) => {
    const stem = `${name.replaceAll('-', '_')}-${version}`;
    const requires = Object.entries(dependencies).map(
      ([other, range]) => `Requires-Dist: ${other}${range}\n`,
    );
    const wheel = zip({
      ...modules,
      ...inFolder(`${stem}.dist-info`, {
        METADATA: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${requires.join('')}`,
        WHEEL: 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n',
        RECORD: '',
      }),
    });
    const file = `${stem}-py3-none-any.whl`;
    files[`files/${file}`] = wheel;
    const href = `${url}/files/${file}#sha256=${createHash('sha256').update(wheel).digest('hex')}`;
    return `<a href="${href}" data-upload-time="${published}"${withdrawn ? ' data-yanked=""' : ''}>${file}</a>`;
  });
  return {
    ...files,
    [`simple/${name}/index.html`]: `<!DOCTYPE html><html><body>${links.join('\n')}</body></html>`,
  };
}

/** Poetry has no setting for it: the project names `${url}/simple` as a source. */
export const pypiRegistry = (releases: Releases, ...programs: ('uv' | 'pip' | 'pip-compile' | 'poetry')[]) =>
  startRegistry(
    {
      programs,
      serve,
      settings: ({ url }) => ({
        env: {
          UV_DEFAULT_INDEX: `${url}/simple`,
          UV_PYTHON_DOWNLOADS: 'never',
          PIP_INDEX_URL: `${url}/simple`,
          PIP_DISABLE_PIP_VERSION_CHECK: '1',
          POETRY_KEYRING_ENABLED: 'false',
        },
      }),
      caches: ['.cache'],
    },
    releases,
  );
