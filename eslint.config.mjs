import js from '@eslint/js';
import { defineConfig } from 'eslint/config';
import globals from 'globals';
import typescript from 'typescript-eslint';
import noImportCycle from './scripts/noImportCycle.js';

/** The layers that each layer may import. See docs/architecture.md. */
const MAY_IMPORT = {
  core: [],
  sources: ['core'],
  store: ['core'],
  project: ['core'],
  intel: ['sources', 'store', 'project', 'core'],
  editor: ['intel', 'core'],
  cli: ['intel', 'core'],
  webview: ['core'],
};

function importRule(layer) {
  const closed = Object.keys(MAY_IMPORT).filter((other) => ![layer, ...MAY_IMPORT[layer]].includes(other));
  const forbidden = [
    [
      `^(\\.\\.\\x2F)+(${closed.join('|')})\\x2F`,
      `${layer}/ may import only: ${MAY_IMPORT[layer].join(', ')}.`,
    ],
    layer !== 'editor' && ['^vscode$', 'Only editor/ imports vscode.'],
    layer !== 'cli' && ['^undici$', "Loading undici disturbs the extension host's fetch."],
    ['core', 'webview'].includes(layer) && ['^node:', `${layer}/ does no I/O.`],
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
    plugins: { local: { rules: { 'no-import-cycle': noImportCycle } } },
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
  Object.keys(MAY_IMPORT).map(importRule),
);
