// Small pieces that several views use.

import type { ComponentChildren } from "preact";
import type { Severity } from "../../api/index.js";
import { SEVERITY_SIGNS } from "../../wording/words.js";
import { type Answer, save } from "../client.js";

export function Sign({ severity }: { severity: Severity }) {
  return (
    <span class={`sign ${severity}`} role="img" aria-label={severity}>
      {SEVERITY_SIGNS[severity]}
    </span>
  );
}

/** Its children get the value once there is one. */
export function Awaited<T>({ answer, children }: { answer: Answer<T>; children(value: T): ComponentChildren }) {
  if (answer.error) return <p role="alert">{answer.error}</p>;
  if (answer.value === undefined) return <progress aria-label="Working" />;
  return <div aria-busy={answer.isPending}>{children(answer.value)}</div>;
}

export function SaveButton({
  name,
  content,
  children,
}: {
  name: string;
  content(): Promise<string>;
  children: string;
}) {
  const onClick = (): unknown => save(name, content()).catch((error: Error) => alert(error.message));
  return (
    <button type="button" onClick={onClick}>
      {children}
    </button>
  );
}

interface ChoiceProps<T> {
  label: string;
  value: T;
  choices: [T, string][];
  onChoose(value: T): void;
}

export function Select<T extends string>({ label, value, choices, onChoose }: ChoiceProps<T>) {
  return (
    <select aria-label={label} value={value} onChange={(event) => onChoose(event.currentTarget.value as T)}>
      {choices.map(([choice, title]) => (
        <option key={choice} value={choice}>
          {title}
        </option>
      ))}
    </select>
  );
}

export function Segments<T extends string>({ label, value, choices, onChoose }: ChoiceProps<T>) {
  return (
    <fieldset class="segments" aria-label={label}>
      {choices.map(([choice, title]) => (
        <button key={choice} type="button" aria-pressed={choice === value} onClick={() => onChoose(choice)}>
          {title}
        </button>
      ))}
    </fieldset>
  );
}

export function Toggle({
  checked,
  onToggle,
  children,
}: {
  checked: boolean;
  onToggle(checked: boolean): void;
  children: string;
}) {
  return (
    <label>
      <input type="checkbox" checked={checked} onChange={(event) => onToggle(event.currentTarget.checked)} /> {children}
    </label>
  );
}

interface EntryProps {
  severity: Severity;
  title: string;
  /** Where its device is shown. */
  href?: string;
  children: ComponentChildren;
}

/** A finding or a change. */
export function Entry({ severity, title, href, children }: EntryProps) {
  const content = (
    <>
      <Sign severity={severity} />
      <div>
        <strong>{title}</strong>
        {children}
      </div>
    </>
  );
  return (
    <li>
      {href ? (
        <a class="entry" href={href}>
          {content}
        </a>
      ) : (
        <div class="entry">{content}</div>
      )}
    </li>
  );
}

export function Notices({ notices }: { notices: string[] }) {
  return notices.length === 0 ? null : (
    <ul class="notices">
      {notices.map((notice) => (
        <li key={notice}>{notice}</li>
      ))}
    </ul>
  );
}

export function Pairs({ pairs }: { pairs: [string, ComponentChildren][] }) {
  const known = pairs.filter(([, value]) => value || value === 0);
  return (
    <dl class="pairs">
      {known.map(([name, value]) => (
        <div key={name}>
          <dt>{name}</dt>
          <dd>{value}</dd>
        </div>
      ))}
    </dl>
  );
}
