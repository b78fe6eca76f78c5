import { useEffect, useState } from 'preact/hooks';
import type { DoorbusterError, Sale } from '../../src/client/index.js';
import { onSubmit } from '../common/forms.js';
import { inTab } from '../common/storage.js';
import { PATIENTLY } from './api.js';
import type { Buyer } from './buyer.js';
import { loadExtras, useHost } from './host.js';
import { useAction } from './use-action.js';
import type { Own } from './use-standing.js';
import { t } from './words.js';

/** Gets the buyer a pass before the rush: it solves the challenge by itself, and asks for a code if it must. */
export function PassCard({ sale, buyer, own }: { sale: Sale; buyer: Buyer; own: Own }) {
  const host = useHost();
  const { busy, callout, run } = useAction(
    ({ reason }) => (reason === 'blocked' || reason === 'needs_claim') && own.reload(),
  );
  const [asksCode, setAsksCode] = useState(false);
  const [leaving] = useState(() => new AbortController());
  const options = { ...PATIENTLY, signal: leaving.signal };
  const saleId = sale.id;
  const solutionName = `solution.${sale.groupId ?? saleId}.${buyer.id}`;
  const cannotSolve = sale.needsChallenge && !isSecureContext;

  async function solve(): Promise<string> {
    const [extras, challenge] = await Promise.all([loadExtras(host), buyer.client.getChallenge({ saleId }, options)]);
    const solution = await extras.solveChallenge(challenge, options);
    inTab.set(solutionName, solution);
    return solution;
  }

  async function getPass(code?: string): Promise<void> {
    const kept = inTab.get(solutionName);
    const challenge = sale.needsChallenge ? (kept ?? (await solve())) : undefined;
    try {
      own.putPass((await buyer.client.getPass({ saleId, code, challenge }, options)).pass);
    } catch (error) {
      const { reason } = error as DoorbusterError;
      if (reason === 'needs_code') return setAsksCode(true);
      if (reason === 'needs_challenge') inTab.set(solutionName, null);
      if (reason === 'needs_challenge' && kept) return getPass(code);
      throw error;
    }
  }

  useEffect(() => {
    if (!cannotSolve) void run(getPass);
    return () => leaving.abort();
  }, []);

  if (cannotSolve) return <p class="callout">{t.needsHttps}</p>;
  return (
    <form class="card stack" onSubmit={onSubmit(({ code }) => run(() => getPass(code)))}>
      {asksCode && (
        <label>
          <span>{t.presaleCode}</span>
          <input
            name="code"
            required
            maxLength={100}
            autocomplete="off"
            autocapitalize="characters"
            spellcheck={false}
          />
        </label>
      )}
      <p role="status" class="callout">
        {callout?.text ?? (busy && !asksCode && t.gettingReady)}
      </p>
      {(asksCode || !busy) && (
        <button type="submit" aria-disabled={busy}>
          {asksCode ? t.useCode : t.tryAgain}
        </button>
      )}
    </form>
  );
}
