import type { VNode } from 'preact';
import { type CodeUsage, describeCodeUsage } from '../../model/codeUsage';
import { send } from '../host';

/** @param index That of an affected package, on a CVE's page. */
export function UsageLink({ usage, index }: { usage: CodeUsage; index?: number }): VNode {
  // The extension has made the paths relative already.
  const text = describeCodeUsage(usage, (file) => file);
  return usage.sites.length > 0 ? (
    <button class="link" onClick={() => send({ type: 'showUsage', index })}>
      {text}
    </button>
  ) : (
    <span>{text}</span>
  );
}
