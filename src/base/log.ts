/** The part of VS Code's `LogOutputChannel` that the lower layers write to. */
export interface Log {
  debug(message: string): void;
  info(message: string): void;
  warn(message: string): void;
}
