import { useEffect, useRef } from 'preact/hooks';
import type { DoorbusterError } from '../../src/client/index.js';
import { useHost } from './host.js';
import { problemText, t } from './words.js';

/** What came of a press. It may be below the button, which may be at the bottom of the screen. */
export function Callout({ text }: { text: string | undefined }) {
  const element = useRef<HTMLParagraphElement>(null);
  useEffect(() => {
    if (text) element.current?.scrollIntoView({ block: 'nearest' });
  }, [text]);
  return (
    <p ref={element} role="status" class="callout">
      {text}
    </p>
  );
}

/** In place of what has yet to be read. */
export function Waiting({ error }: { error: DoorbusterError | undefined }) {
  return (
    <p class="empty" role="status">
      {error ? problemText(error) : t.loading}
    </p>
  );
}

/** Beside what was read before a later read failed. It floats, so that nothing moves under a finger. */
export function OutOfDate({ error }: { error: DoorbusterError | undefined }) {
  return (
    <p role="status" class="callout floating">
      {error && error.code !== 'not_found' && t.outOfDate}
    </p>
  );
}

export function SignInCallout({ text }: { text: string }) {
  const { askToSignIn } = useHost();
  return (
    <p class="callout">
      {text}{' '}
      <button type="button" class="plain" onClick={askToSignIn}>
        {t.signIn}
      </button>
    </p>
  );
}
