import path from 'node:path';
import { hasFormat, toolCommand } from '../../managers';
import type { PackageManager } from '../../packageManager';
import { GO_TRIAL, listCompiledWithGo, resolveWithGo } from './goTool';

const go: PackageManager = {
  name: 'Go',
  handles: hasFormat('go.mod'),
  resolve: resolveWithGo,
  listCompiled: listCompiledWithGo,
  trial: GO_TRIAL,
  prefersDirect: true,
  install: () => toolCommand('go mod tidy'),
  refresh: ({ name, to }) =>
    name === 'stdlib'
      ? toolCommand('go get', `toolchain@go${to}`)
      : {
          ...toolCommand('go get', `${name}@${to}`),
          // `go get` sets exactly this version, and so undoes another step that needs a higher one.
          together: [
            { ...toolCommand('go mod edit', `-require=${name}@${to}`), order: 'first' },
            toolCommand('go mod tidy'),
          ],
        },
  // Go refuses to build with a vendor folder that differs from go.mod.
  finish: ({ project, source }) =>
    project.list(path.join(path.dirname(source.file), 'vendor')).includes('modules.txt')
      ? { ...toolCommand('go mod vendor'), order: 'last' }
      : undefined,
  // Go maintains the indirect requirements itself, but never a replacement.
  isEditable: ({ manifest: { text }, dependency: { direct, isDeclarationOnly, span } }) =>
    !isDeclarationOnly && (direct !== false || text.slice(0, span.start).trimEnd().endsWith('=>')),
};

export const GO_MANAGERS = [go];
