import * as v from 'valibot';
import { type CodeRepo } from '../../model/records';
import { CodeRepoSchema } from '../../wire/schemas';
import { DAY, toTimestamp } from '../../base/time';
import { fetchDocument } from './document';
import type { IdFeed, RecordPart } from './feed';
import { isPublished, withExploits } from './record';
import { converting, fromWireRepo, toWireRepo } from '../../wire/records';

const ReposSchema = v.array(
  v.pipe(
    v.object({ full_name: v.string(), html_url: v.string(), created_at: v.nullish(v.string()) }),
    v.transform((repo): CodeRepo => ({
      repo: repo.full_name,
      prediction: null,
      predictedAt: null,
      createdAt: toTimestamp(repo.created_at),
      url: repo.html_url,
    })),
  ),
);

export const pocInGithub: IdFeed<CodeRepo[]> & RecordPart<CodeRepo[]> = {
  name: 'poc-in-github',
  ttlMs: 3 * DAY,
  schema: v.array(converting(CodeRepoSchema, fromWireRepo)),
  toStored: (repos) => repos.map(toWireRepo),
  timing: { full: 'wait' },
  // It has a file for each CVE.
  isLeftOutOfSync: true,
  isNeeded: isPublished,
  fetch(client, question) {
    const [id] = question.ids;
    const url = `https://raw.githubusercontent.com/nomi-sec/PoC-in-GitHub/master/${id.slice(4, 8)}/${id}.json`;
    return fetchDocument(client, question, { feed: 'poc-in-github', url }, ReposSchema);
  },
  fill: (record, read) => withExploits(record, { repos: read() }),
};
