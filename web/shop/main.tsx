import '../common/base.css';
import './shop.css';
import { render } from 'preact';
import { useState } from 'preact/hooks';
import { Bolt } from '../common/bolt.js';
import { usePoll } from '../common/poll.js';
import { useStore } from '../common/store.js';
import { syncClock } from './clock.js';
import { MyOrders } from './my-orders.js';
import { Link, query } from './router.js';
import { SaleList } from './sale-list.js';
import { SalePage } from './sale-page.js';
import { session, signOut, takeTokenFromAddress } from './session.js';
import { askToSignIn, SignInDialog } from './sign-in.js';
import { language, t } from './words.js';

function Place() {
  const params = new URLSearchParams(useStore(query));
  const saleId = params.get('sale');
  if (saleId) return <SalePage key={saleId} saleId={saleId} />;
  return params.has('orders') ? <MyOrders /> : <SaleList />;
}

function App() {
  const buyer = useStore(session);
  // Nothing is shown by the phone's own clock. The first reading also paid for the connection, so it is taken twice.
  const [clock, setClock] = useState<'unknown' | 'away' | 'known'>('unknown');
  const sync = () =>
    syncClock().then(
      () => setClock('known'),
      () => setClock((was) => (was === 'known' ? was : 'away')),
    );
  usePoll(sync, clock === 'known' ? 60_000 : 2000, []);

  return (
    <>
      <header>
        <div class="row">
          <Link to="" class="brand">
            <Bolt />
            {t.brand}
          </Link>
          {buyer?.name && <span class="who">{buyer.name}</span>}
          {buyer && <Link to="?orders">{t.myOrders}</Link>}
          <button type="button" class="plain" onClick={buyer ? signOut : askToSignIn}>
            {buyer ? t.signOut : t.signIn}
          </button>
        </div>
      </header>
      <main>
        {clock === 'known' ? <Place /> : <p class="empty">{clock === 'away' ? t.problems.offline : t.loading}</p>}
      </main>
      <SignInDialog />
    </>
  );
}

document.documentElement.lang = language;
takeTokenFromAddress();
addEventListener('hashchange', takeTokenFromAddress);
render(<App />, document.getElementById('app') as HTMLElement);
