import { usePolled } from '../common/poll.js';
import { api } from './api.js';
import { Waiting } from './callouts.js';
import { t } from './page-words.js';
import { Heading } from './router.js';

export function DemoMail() {
  const { data, error } = usePolled(() => api.listDemoMail(), [], 2000);
  return (
    <div class="narrow stack">
      <Heading>{t.demoMail}</Heading>
      {!data && <Waiting error={error} />}
      {data?.items.length === 0 && <p class="empty">{t.noMail}</p>}
      {data?.items.map(({ to, subject, text }, i) => (
        <article key={i} class="card stack">
          <h2>{subject}</h2>
          <p class="muted">{to}</p>
          <p class="description">{text}</p>
        </article>
      ))}
    </div>
  );
}
