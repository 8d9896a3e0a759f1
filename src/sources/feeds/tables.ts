import { cwe } from './cwe';
import { exploitDb } from './exploitDb';
import type { TableFeed } from './feed';
import { kev } from './kev';
import { metasploit } from './metasploit';

export const TABLE_FEEDS: readonly TableFeed<unknown>[] = [kev, metasploit, exploitDb, cwe];
