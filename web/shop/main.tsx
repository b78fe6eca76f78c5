import '../common/base.css';
import './shop.css';
import { render } from 'preact';
import { Bolt } from '../common/bolt.js';
import { usePolled } from '../common/poll.js';
import { useStore } from '../common/store.js';
import { api, clock } from './api.js';
import { ignoreDoubleTaps } from './double-taps.js';
import { takeHandOff } from './hand-off.js';
import { MyOrders } from './my-orders.js';
import { Waiting } from './notices.js';
import { Link, query } from './router.js';
import { SaleList } from './sale-list.js';
import { SalePage } from './sale-page.js';
import { type Buyer, config, session, signOut, watchSession } from './session.js';
import { askToSignIn, SignInDialog, SignInNotice } from './sign-in.js';
import { language, t } from './words.js';

function Page({ buyer }: { buyer: Buyer | undefined }) {
  const params = new URLSearchParams(useStore(query));
  const saleId = params.get('sale');
  if (saleId) return <SalePage key={saleId} saleId={saleId} buyer={buyer} />;
  return params.has('orders') ? <MyOrders buyer={buyer} /> : <SaleList buyer={buyer} />;
}

/** Nothing is shown, and no token judged, by the phone's own clock. */
async function sync(): Promise<true> {
  const [known] = await Promise.all([config.value ?? api.getConfig(), clock.sync()]);
  config.set(known);
  return true;
}

function App() {
  const { buyer, hasLapsed } = useStore(session);
  // The change of pause takes a second reading at once. The first also paid for the connection.
  const { data: isReady, error } = usePolled(sync, [], (hasSynced) => (hasSynced ? 60_000 : 2000));

  return (
    <>
      <header>
        <div class="row">
          <Link to="" class="brand">
            <Bolt />
            {t.brand}
          </Link>
          {buyer && <span class="who">{buyer.name}</span>}
          {buyer && <Link to="?orders">{t.myOrders}</Link>}
          {isReady && (
            <button type="button" class="plain" onClick={buyer ? signOut : askToSignIn}>
              {buyer ? t.signOut : t.signIn}
            </button>
          )}
        </div>
      </header>
      <main>
        {hasLapsed && <SignInNotice text={t.hasLapsed} />}
        {/* The key leaves nothing of one sign-in for the next. */}
        {isReady ? <Page key={buyer?.token ?? ''} buyer={buyer} /> : <Waiting error={error} />}
      </main>
      <SignInDialog />
    </>
  );
}

const root = document.getElementById('app') as HTMLElement;
document.documentElement.lang = language;
watchSession();
void takeHandOff();
addEventListener('hashchange', takeHandOff);
ignoreDoubleTaps(root);
render(<App />, root);
