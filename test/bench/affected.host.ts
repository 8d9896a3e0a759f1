import assert from 'node:assert/strict';
import { activateExtension, hoverText, openUntitled, retry } from '../support/host';
import { hoverTimes } from './hover.host';

export async function run({ id }) {
  await activateExtension();
  const document = await openUntitled(id);
  await retry(async () => assert.match(await hoverText(document, id), /Affects this project.*package-4000/));
  return hoverTimes(id);
}
