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

const TEST_PATHS: Record<SourceLanguage, RegExp> = {
  javascript:
    /(?:^|\/)(?:tests?|__tests__|__mocks__|specs?|e2e|cypress)\/|[._-](?:test|test-d|spec|cy)\.\w+$|(?:^|\/)(?:tests?|setupTests|(?:jest|vitest)\.setup)\.\w+$/,
  python: /(?:^|\/)(?:tests?|e2e)\/|_tests?\.py$|(?:^|\/)(?:test_[^/]*|conftest|tests?)\.py$/,
  go: /_test\.go$/,
  rust: /(?:^|\/)tests?(?:\/|\.rs$)|_tests?\.rs$/,
  jvm: /^tests?\/|(?:^|\/)src\/(?:test\w*|\w+Test|it)\//,
};

export function findLanguage(name: string): SourceLanguage | undefined {
  return LANGUAGES.get(name.slice(name.lastIndexOf('.')).toLowerCase());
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
  return findLanguage(name) !== undefined || !PROSE_OR_DATA.test(name);
}

/** @param relative From the project's folder, with slashes. */
export function isTestPath(language: SourceLanguage, relative: string): boolean {
  return TEST_PATHS[language].test(relative);
}
