import path from 'node:path';

const EXTENSIONS = {
  javascript: 'js jsx mjs cjs ts tsx mts cts vue svelte astro',
  python: 'py pyi pyw ipynb',
  go: 'go',
  rust: 'rs',
  jvm: 'java kt',
};

/** Languages that import the same packages count as one. */
export type SourceLanguage = keyof typeof EXTENSIONS;

const LANGUAGES = new Map<string, SourceLanguage>(
  (['javascript', 'python', 'go', 'rust', 'jvm'] as const).flatMap((language) =>
    EXTENSIONS[language].split(' ').map((extension) => [`.${extension}`, language] as const),
  ),
);

const PROSE_OR_DATA =
  /\.(?:md|markdown|rst|txt|adoc|log|csv|tsv|jsonl|ndjson|map|snap|lock|lockb|sum|patch|diff|sarif|po|svg|png|jpe?g|gif|webp|avif|ico|bmp|pdf|woff2?|ttf|otf|eot|mp[34]|wav|ogg|webm|mov|zip|gz|tgz|xz|bz2|7z|tar|jar|war|whl|class|pyc|so|dll|dylib|exe|[ao]|wasm|bin|db|sqlite3?|parquet|npy|pkl|onnx|pt|safetensors)$|^(?:licen[sc]e|copying|notice|readme|changelog|changes|authors|codeowners|\.git\w+|\.\w+ignore)$/i;

const TEST_PATH =
  /(?:^|\/)(?:tests?|__tests__|__mocks__|specs?|e2e|cypress|testFixtures|androidTest|integrationTest)\/|[._-](?:test|spec|cy)\.\w+$|(?:^|\/)(?:test_[^/]*|conftest|tests?)\.\w+$/;

export function findLanguage(file: string): SourceLanguage | undefined {
  return LANGUAGES.get(path.extname(file).toLowerCase());
}

/** The language that a script's first line names. */
export function findScriptLanguage(text: string): SourceLanguage | undefined {
  const firstLine = /^#!.*/.exec(text)?.[0] ?? '';
  return /\b(?:node|bun|tsx)\b/.test(firstLine)
    ? 'javascript'
    : /\bpython/.test(firstLine)
      ? 'python'
      : undefined;
}

/** False for documents, data and binary files. Any other file may be a script, a template or a setting. */
export function mayLoadPackages(name: string): boolean {
  return !PROSE_OR_DATA.test(name);
}

/** @param relative From the project's folder, with slashes. */
export function isTestPath(relative: string): boolean {
  return TEST_PATH.test(relative);
}
