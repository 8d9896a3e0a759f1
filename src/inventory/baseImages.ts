import path from 'node:path';
import { uniqBy } from 'es-toolkit';
import { MIB } from '../base/sizes';
import type { Problem } from '../model/problems';
import { readText } from '../workspace/readFile';

const FROM = /^[ \t]*FROM[ \t]+(?:--\S+[ \t]+)*(\S+)(?:[ \t]+AS[ \t]+(\S+))?/gim;
const ARG = /^[ \t]*ARG[ \t]+(\w+)=["']?([^\s"']*)/gim;

/** Nothing in it is special to a shell, so it can go into a command as it is. */
const IMAGE = /^\w[\w./:@-]{0,250}$/;

export function isDockerfile(file: string): boolean {
  return /^(?:docker|container)file(?:[.-][\w.-]+)?$|\.dockerfile$/i.test(path.basename(file));
}

/** One note for all base images, whose packages no dependency file lists. */
export async function describeBaseImages(dockerfiles: readonly string[]): Promise<Problem[]> {
  const found: { image: string; file: string }[] = [];
  for (const file of dockerfiles) {
    const text = await readText(file, MIB).catch(() => '');
    found.push(...readBaseImages(text).map((image) => ({ image, file })));
  }
  const images = uniqBy(found, ({ image }) => image).map(({ image }) => image);
  return found
    .slice(0, 1)
    .map(({ file }) => ({ code: 'base-images-unchecked', severity: 'note', file, images }));
}

function readBaseImages(text: string): string[] {
  const defaults = new Map([...text.matchAll(ARG)].map(([, name, value]) => [name, value]));
  const stages = [...text.matchAll(FROM)];
  const own = new Set(['scratch', ...stages.flatMap(([, , stage]) => stage?.toLowerCase() ?? [])]);
  return stages
    .map(([, image = '']) =>
      image.replace(/\$\{?(\w+)\}?/g, (whole, name: string) => defaults.get(name) ?? whole),
    )
    .filter((image) => IMAGE.test(image) && !own.has(image.toLowerCase()));
}
