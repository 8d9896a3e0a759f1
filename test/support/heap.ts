import { Session } from 'node:inspector';
import { text } from 'node:stream/consumers';
import { setTimeout } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';
import v8 from 'node:v8';
import vm from 'node:vm';

/** The bytes in use once all garbage is gone. Finalizers run between the collections. */
export async function heapAfterGc() {
  v8.setFlagsFromString('--expose-gc');
  const gc = vm.runInNewContext('gc');
  for (let round = 0; round < 3; round++) {
    await setTimeout(100);
    gc();
  }
  return process.memoryUsage().heapUsed;
}

/** The scripts loaded from a folder, by their ids. */
function scriptsIn(folder: string) {
  const scripts = new Map<number, string>();
  const session = new Session();
  session.connect();
  session.on('Debugger.scriptParsed', ({ params: { scriptId, url } }) => {
    const file = url.startsWith('file:') ? fileURLToPath(url) : url;
    if (file.toLowerCase().startsWith(folder.toLowerCase())) {
      scripts.set(Number(scriptId), file.slice(folder.length + 1));
    }
  });
  session.post('Debugger.enable');
  session.disconnect();
  return scripts;
}

/**
 * Counts the live functions and class instances that the code in `folder` made, by their place in that code.
 * Every listener, timer callback and disposable is one of them, whichever emitter or library holds it.
 */
export async function liveObjects(folder: string) {
  const scripts = scriptsIn(folder);
  const { snapshot, nodes, locations } = JSON.parse(await text(v8.getHeapSnapshot()));
  const { node_fields: nodeFields, node_types: nodeTypes, location_fields: fields } = snapshot.meta;
  const live = { closure: {}, object: {} };
  for (let start = 0; start < locations.length; start += fields.length) {
    const field = (name) => locations[start + fields.indexOf(name)];
    const script = scripts.get(field('script_id'));
    const counts = script && live[nodeTypes[0][nodes[field('object_index') + nodeFields.indexOf('type')]]];
    if (counts) {
      const place = `${script}:${field('line') + 1}:${field('column') + 1}`;
      counts[place] = (counts[place] ?? 0) + 1;
    }
  }
  return { functions: live.closure, instances: live.object };
}
