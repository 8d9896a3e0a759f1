import { execute } from '../commands';
import type { Session } from '../session';
import { exportResults } from './exportResults';
import { SearchPicker } from './picker';

export async function openCveSearch(session: Session, text: string): Promise<void> {
  const choice = await new SearchPicker(session, text).choice;
  switch (choice?.action) {
    case 'open':
      await execute('cveLens.showDetail', choice.id);
      break;
    case 'download':
      await execute('cveLens.downloadAll');
      break;
    case 'save':
      await execute('cveLens.addQuery', choice.query);
      break;
    case 'export':
      await exportResults(session, choice.query);
      break;
  }
}
