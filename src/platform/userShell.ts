import { detectShell } from '../base/shell';

/** The shell that printed commands are quoted for. */
export const USER_SHELL = detectShell(
  process.env.SHELL ?? (process.platform === 'win32' ? 'powershell' : 'sh'),
);
