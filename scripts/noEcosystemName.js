// An ESLint rule. What is particular to an ecosystem or a package manager belongs in its folder.
const fs = require('node:fs');
const path = require('node:path');

const ECOSYSTEMS = path.join(__dirname, '..', 'src', 'ecosystems');

/** Finds `name: 'npm'`, and a format's key, as in `'go.mod': { role: …`. */
const DECLARED = /^ +name: '([^']+)'|'?([\w.-]+)'?: \{\s*role:/gm;

/** The names of the ecosystems, their formats and their package managers, in lower case. */
const NAMES = new Set(
  fs
    .readdirSync(ECOSYSTEMS, { recursive: true })
    .filter((file) => /(meta|managers[\\/]\w+)\.ts$/.test(file))
    .flatMap((file) => [...fs.readFileSync(path.join(ECOSYSTEMS, file), 'utf8').matchAll(DECLARED)])
    .map(([, name, format]) => (name ?? format).toLowerCase()),
);

const TESTS = 'MemberExpression[property.name=/^(includes|has|indexOf)$/]';

const COMPARED = [
  'BinaryExpression[operator=/^[=!]==?$/] > Literal',
  'SwitchCase > Literal.test',
  'CallExpression[callee.property.name=/^(includes|has|indexOf)$/] > Literal',
  `${TESTS} > ArrayExpression > Literal`,
  'NewExpression[callee.name="Set"] > ArrayExpression > Literal',
];

module.exports = {
  meta: {
    type: 'problem',
    messages: { name: 'Do not compare with "{{value}}" here. Add a member to Ecosystem or PackageManager.' },
  },
  create: (context) => ({
    [`:matches(${COMPARED.join(', ')})`](node) {
      if (typeof node.value === 'string' && NAMES.has(node.value.toLowerCase())) {
        context.report({ node, messageId: 'name', data: node });
      }
    },
  }),
};
