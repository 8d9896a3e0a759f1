import type { ComponentChildren, VNode } from 'preact';
import { webUrl } from '../../base/escape';
import { findIds } from '../../model/ids';
import type { FromWebview, Route } from '../messages';
import type { Verdict } from '../../model/verdict';
import { VERDICT_ICONS } from '../../model/verdictIcons';
import { send } from '../host';

export function Icon({ name, tone = '' }: { name: string; tone?: string }): VNode {
  return <span class={`codicon codicon-${name} ${tone}`} aria-hidden="true" />;
}

export function VerdictIcon({ verdict }: { verdict: Verdict }): VNode {
  const { id, color } = VERDICT_ICONS[verdict];
  const style = { color: `var(--vscode-${color.replace('.', '-')})` };
  return <span class={`codicon codicon-${id}`} style={style} aria-hidden="true" />;
}

interface IconButtonProps {
  icon: string;
  label: string;
  message: FromWebview;
  disabled?: boolean;
  showsLabel?: boolean;
}

export function IconButton({ icon, label, message, disabled, showsLabel }: IconButtonProps): VNode {
  // `aria-disabled`, as a button that is disabled under the keyboard's focus loses it.
  return (
    <button
      class="action"
      title={label}
      aria-label={label}
      aria-disabled={disabled}
      onClick={() => send(message)}
    >
      <Icon name={icon} />
      {showsLabel && label}
    </button>
  );
}

export function CopyButton({ label, text }: { label: string; text: string }): VNode {
  return <IconButton icon="copy" label={label} message={{ type: 'copy', text }} />;
}

export function PageLink({ route, children }: { route: Route; children: ComponentChildren }): VNode {
  return (
    <button class="link" onClick={() => send({ type: 'open', route })}>
      {children}
    </button>
  );
}

export function IdLink({ id, children }: { id: string; children?: ComponentChildren }): VNode {
  return <PageLink route={{ page: 'detail', id }}>{children ?? id}</PageLink>;
}

/** A link that the editor opens, or plain text if the address is not `http(s)`. */
export function WebLink({ url, text }: { url: string | null | undefined; text?: string | null }): VNode {
  const href = webUrl(url);
  const label = text?.trim() || url;
  return href ? (
    <a href={href} title={href}>
      {label}
    </a>
  ) : (
    <span>{label}</span>
  );
}

/** Outside text, in which web addresses are links, and the ids of other advisories lead to their pages. */
export function LinkedText({ text, ownId }: { text: string; ownId?: string }): VNode {
  const parts = text.split(/(\bhttps?:\/\/[^\s<>"]{0,2000}[\w/=#-])/);
  return (
    <>
      {parts.map((part, index) =>
        index % 2 === 1 ? (
          <WebLink key={index} url={part} />
        ) : (
          <LinkedIds key={index} text={part} ownId={ownId} />
        ),
      )}
    </>
  );
}

function LinkedIds({ text, ownId }: { text: string; ownId: string | undefined }): VNode {
  const matches = findIds(text).filter(({ id }) => id !== ownId);
  return (
    <>
      {matches.flatMap(({ id, start, end }, index) => [
        text.slice(matches[index - 1]?.end ?? 0, start),
        <IdLink key={start} id={id}>
          {text.slice(start, end)}
        </IdLink>,
      ])}
      {text.slice(matches.at(-1)?.end ?? 0)}
    </>
  );
}
