import { useEffect, useState } from 'preact/hooks';
import { checkDraw, type DrawCheck, type DrawSummary, type OwnPlace } from '../../src/client/index.js';
import { Dialog } from '../common/dialog.js';
import { inBrowser } from '../common/storage.js';
import { api, PATIENTLY } from './api.js';
import { useAction } from './use-action.js';
import { t } from './words.js';

interface Props {
  saleId: string;
  draw: DrawSummary;
  /** The buyer's own, if they have one. */
  entry: OwnPlace | undefined;
}

const noteName = ({ saleId, joinedAt }: OwnPlace) => `commitment.${saleId}.${joinedAt}`;

function Verdict({ saleId, entry }: Omit<Props, 'draw'>) {
  const [check, setCheck] = useState<DrawCheck>();
  const [progress, setProgress] = useState('');
  const { busy, notice, run } = useAction();
  const [closing] = useState(() => new AbortController());
  const commitment = (entry && inBrowser.get(noteName(entry))) ?? undefined;
  const ticket = entry?.ticket ?? undefined;

  const onProgress = (read: number, entrants: number) => setProgress(`${read} / ${entrants}`);
  const options = { ...PATIENTLY, signal: closing.signal, commitment, ticket, onProgress };
  const start = () => run(() => checkDraw(api, saleId, options).then(setCheck));
  useEffect(() => {
    void start();
    return () => closing.abort();
  }, []);

  if (!check) {
    return (
      <>
        <p role="status">{notice?.text ?? (busy && `${t.checkingDraw} ${progress}`)}</p>
        {!busy && (
          <button type="button" onClick={start}>
            {t.tryAgain}
          </button>
        )}
      </>
    );
  }
  return (
    <>
      <p role="status" class={`notice ${check.ok ? 'good' : 'bad'}`}>
        {check.ok ? t.drawIsSound(check.entrants ?? 0) : t.drawIsUnsound}
      </p>
      {!check.ok && <p lang="en">{check.problems.join(' ')}</p>}
      {ticket && check.position && <p>{t.drawnAt(ticket, check.position)}</p>}
      <p class="muted small">{commitment ? t.commitmentKept : t.commitmentNotKept}</p>
      <p class="muted small">
        {t.seed} {check.seed}
      </p>
    </>
  );
}

/** Works the draw out again in the browser, when asked: that reads every entry. */
export function DrawCheckLink({ saleId, draw, entry }: Props) {
  const [isOpen, setOpen] = useState(false);
  const close = () => setOpen(false);
  // Once anyone has entered, the commitment can never change.
  useEffect(() => {
    if (entry && !draw.drawnAt && !inBrowser.get(noteName(entry))) inBrowser.set(noteName(entry), draw.commitment);
  }, [entry?.joinedAt]);

  return (
    <div class="muted small">
      <button type="button" class="plain" onClick={() => setOpen(true)}>
        {t.checkDraw}
      </button>
      {isOpen && (
        <Dialog title={t.checkDraw} onClose={close}>
          <div class="stack">
            {draw.drawnAt ? <Verdict key={entry?.ticket} saleId={saleId} entry={entry} /> : <p>{t.drawToCome}</p>}
            {!draw.drawnAt && entry?.ticket && <p>{t.ticket(entry.ticket)}</p>}
            <p class="muted small">
              {t.commitment} {draw.commitment}
            </p>
            <button type="button" onClick={close}>
              {t.close}
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
