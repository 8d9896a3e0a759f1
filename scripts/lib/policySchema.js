const esbuild = require('esbuild');

/** The JSON schema of the policy file, made from the definition that validates it. */
async function buildPolicySchema(root) {
  const contents = `
    import { toJsonSchema } from '@valibot/to-json-schema';
    import { POLICY_SCHEMA } from './src/scan/policy/schema';
    export default toJsonSchema(POLICY_SCHEMA);`;
  const { outputFiles } = await esbuild.build({
    stdin: { contents, resolveDir: root },
    bundle: true,
    format: 'esm',
    write: false,
  });
  const { default: schema } = await import(
    `data:text/javascript;base64,${Buffer.from(outputFiles[0].contents).toString('base64')}`
  );
  return JSON.stringify(
    { title: 'CVE Lens policy', ...schema, allowComments: true, allowTrailingCommas: true },
    null,
    2,
  );
}

module.exports = { buildPolicySchema };
