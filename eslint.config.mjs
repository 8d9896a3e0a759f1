import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import noEcosystemName from './scripts/noEcosystemName.js';
import noImportCycle from './scripts/noImportCycle.js';

/** A folder may import only the folders before it. See docs/architecture.md. */
const FOLDERS = [
  'base',
  'model',
  'wire',
  'query',
  'versioning',
  'syntax',
  'platform',
  'workspace',
  'ecosystems',
  'inventory',
  'cve',
  'advisories',
  'reports',
  'suppressions',
  'scan',
  'service',
  'impact',
  'remediation',
  'tools',
  'engine',
  'webview',
  'editor',
  'cli',
];

/** These do no I/O, so a webview or a test can use them anywhere. */
const PURE = ['model', 'wire', 'query', 'versioning', 'webview'];

function importRule(layer) {
  const closed = [...FOLDERS.slice(FOLDERS.indexOf(layer) + 1), ...(layer === 'cli' ? ['editor'] : [])];
  const forbidden = [
    [
      `^(\\.\\.\\x2F)+(${closed.join('|')})(\\x2F|(?<=ecosystems)$)`,
      `${layer}/ may import only the folders before it.`,
    ],
    layer !== 'editor' && ['^vscode$', 'Only editor/ imports vscode.'],
    layer !== 'cli' && ['^undici$', "Loading undici disturbs the extension host's fetch."],
    PURE.includes(layer) && ['^node:', `${layer}/ does no I/O.`],
  ].filter(Boolean);
  return {
    files: [`src/${layer}/**`],
    ignores: ['**/*.{css,json}'],
    rules: {
      'no-restricted-syntax': [
        'error',
        ...forbidden.map(([pattern, message]) => ({
          selector: `:matches(ImportDeclaration, ImportExpression, ExportNamedDeclaration, ExportAllDeclaration)[source.value=/${pattern}/]`,
          message,
        })),
      ],
    },
  };
}

export default defineConfig(
  { ignores: ['dist', 'out', '.vscode-test', 'examples', 'test/fixtures'] },
  js.configs.recommended,
  { languageOptions: { globals: globals.node } },
  {
    files: ['test/**/*.ts', 'scripts/**/*.ts'],
    extends: [typescript.configs.recommended],
    languageOptions: { globals: { ...globals.mocha, ...globals.browser } },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    extends: [typescript.configs.strictTypeChecked],
    languageOptions: { parserOptions: { projectService: true, tsconfigRootDir: import.meta.dirname } },
    plugins: { local: { rules: { 'no-import-cycle': noImportCycle, 'no-ecosystem-name': noEcosystemName } } },
    rules: {
      'local/no-import-cycle': 'error',
      eqeqeq: ['error', 'always', { null: 'ignore' }],
      '@typescript-eslint/consistent-type-assertions': ['error', { assertionStyle: 'never' }],
      '@typescript-eslint/explicit-function-return-type': ['error', { allowExpressions: true }],
      '@typescript-eslint/no-confusing-void-expression': ['error', { ignoreArrowShorthand: true }],
      // VS Code's `Disposable` is a class that every extension uses as an interface.
      '@typescript-eslint/no-unsafe-class-instance-assignment': 'off',
      '@typescript-eslint/restrict-template-expressions': ['error', { allowNumber: true }],
    },
  },
  {
    files: ['src/**/*.{ts,tsx}'],
    ignores: ['src/ecosystems/**'],
    rules: { 'local/no-ecosystem-name': 'error' },
  },
  FOLDERS.map(importRule),
);
