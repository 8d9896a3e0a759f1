import type { ComponentChildren, VNode } from 'preact';
import type { Section, SectionName } from '../messages';
import { describeProblem, needsSignIn, type Problem } from '../../model/problems';
import { formatNumber } from '../../model/wording';
import { send } from '../host';
import { Icon } from './controls';

interface PartProps {
  title: string;
  total?: number;
  children: ComponentChildren;
}

export function Part({ title, total = 0, children }: PartProps): VNode {
  return (
    <section aria-label={title}>
      <div class="heading">
        <h2>{title}</h2>
        {total > 1 && <span class="badge">{formatNumber(total)}</span>}
      </div>
      {children}
    </section>
  );
}

export function Note({ children }: { children: ComponentChildren }): VNode {
  return <p class="muted">{children}</p>;
}

export function Notice({ isWarning, children }: { isWarning?: boolean; children: ComponentChildren }): VNode {
  return (
    <p class="notice" role="status">
      {isWarning ? <Icon name="warning" tone="warning" /> : <Icon name="info" tone="muted" />}
      <span>{children}</span>
    </p>
  );
}

export function Retry({ section }: { section: SectionName }): VNode {
  return (
    <button class="link" onClick={() => send({ type: 'retry', section })}>
      Retry
    </button>
  );
}

/** What the user can do about a request that failed. */
export function SectionRemedy({
  section,
  problems,
}: {
  section: SectionName;
  problems: readonly Problem[];
}): VNode {
  return problems.some(needsSignIn) ? (
    <button class="link" onClick={() => send({ type: 'signIn' })}>
      Sign In
    </button>
  ) : (
    <Retry section={section} />
  );
}

function Failure({ name, problem }: { name: SectionName; problem: Problem<'call-failed'> }): VNode {
  const { kind } = problem.failure;
  const message = describeProblem(problem);
  if (kind === 'plan-restricted') {
    return <Notice>{message}</Notice>;
  }
  return (
    <Notice isWarning>
      {message} <SectionRemedy section={name} problems={[problem]} />
    </Notice>
  );
}

interface LoadedProps<T> {
  name: SectionName;
  section: Section<T> | undefined;
  children: (value: T) => ComponentChildren;
}

/** A section's value, with whatever there is to say about its loading. */
export function Loaded<T>({ name, section, children }: LoadedProps<T>): VNode {
  const { value, problem, notices = [] } = section ?? {};
  return (
    <>
      {problem && <Failure name={name} problem={problem} />}
      {notices.map(describeProblem).map((notice) => (
        <Notice key={notice}>{notice}</Notice>
      ))}
      {value === undefined ? !problem && <Note>Loading…</Note> : children(value)}
    </>
  );
}

export type Fact = readonly [label: string, value: ComponentChildren];

/** Labels and values. A fact without a value is left out. */
export function Facts({ facts, class: kind = '' }: { facts: readonly Fact[]; class?: string }): VNode {
  return (
    <dl class={`facts ${kind}`}>
      {facts
        .filter(([, value]) => value != null && value !== false && value !== '')
        .map(([label, value], index) => (
          <div key={index}>
            <dt>{label}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
