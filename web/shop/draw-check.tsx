import { useEffect, useState } from 'preact/hooks';
import type { DrawSummary, OwnPlace } from '../../src/client/index.js';
import { Dialog } from '../common/dialog.js';
import { inBrowser } from '../common/storage.js';
import { api, PATIENTLY } from './api.js';
import type { Paragraph } from './draw-report.js';
import { loadExtras, useHost } from './host.js';
import { useAction } from './use-action.js';
import { language, t } from './words.js';

interface Props {
  saleId: string;
  draw: DrawSummary;
  /** The buyer's own, if they have one. */
  entry: OwnPlace | undefined;
}

const noteName = ({ saleId, joinedAt }: OwnPlace) => `commitment.${saleId}.${joinedAt}`;

function Verdict({ saleId, draw, entry }: Props) {
  const host = useHost();
  const [report, setReport] = useState<Paragraph[]>();
  const [progress, setProgress] = useState('');
  const { busy, callout, run } = useAction();
  const [closing] = useState(() => new AbortController());
  const commitment = (entry && inBrowser.get(noteName(entry))) ?? undefined;
  const ticket = entry?.ticket ?? undefined;

  const onProgress = (read: number, entrants: number) => setProgress(`${read} / ${entrants}`);
  const options = { ...PATIENTLY, signal: closing.signal, commitment, ticket, onProgress };
  const start = () =>
    run(async () => setReport(await (await loadExtras(host)).reportOnDraw(api, saleId, draw, language, options)));
  useEffect(() => {
    void start();
    return () => closing.abort();
  }, []);

  return (
    <>
      {report?.map(({ text, ...rest }) => (
        <p key={text} {...rest}>
          {text}
        </p>
      ))}
      {!report && <p role="status">{callout?.text ?? (busy && `${t.checkingDraw} ${progress}`)}</p>}
      {!report && !busy && (
        <button type="button" onClick={start}>
          {t.tryAgain}
        </button>
      )}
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
            <Verdict key={`${draw.drawnAt} ${entry?.ticket}`} saleId={saleId} draw={draw} entry={entry} />
            {!draw.drawnAt && entry?.ticket && <p>{t.ticket(entry.ticket)}</p>}
            <button type="button" onClick={close}>
              {t.close}
            </button>
          </div>
        </Dialog>
      )}
    </div>
  );
}
