import '../common/base.css';
import './sale.css';
import './page.css';
import { render } from 'preact';
import { useStore } from '../common/store.js';
import { config, useServer } from './api.js';
import { BrandLink, Footer, paint } from './brand.js';
import type { Buyer } from './buyer.js';
import { SignInCallout, Waiting } from './callouts.js';
import { DemoMail } from './demo-mail.js';
import { ignoreDoubleTaps } from './double-taps.js';
import { takeHandOff } from './hand-off.js';
import { HostContext } from './host.js';
import { MyOrders } from './my-orders.js';
import { PAGE } from './page-host.js';
import { t } from './page-words.js';
import { Link, query } from './router.js';
import { SaleList } from './sale-list.js';
import { SalePage } from './sale-page.js';
import { session, signOut, watchSession } from './session.js';
import { askToSignIn, SignInDialog } from './sign-in.js';
import { language } from './words.js';

function Page({ buyer }: { buyer: Buyer | undefined }) {
  const params = new URLSearchParams(useStore(query));
  const saleId = params.get('sale');
  if (params.has('mail')) return <DemoMail />;
  if (!saleId) return params.has('orders') ? <MyOrders buyer={buyer} /> : <SaleList buyer={buyer} />;
  return (
    <>
      <Link to="" class="back muted">
        ‹ {t.allSales}
      </Link>
      <SalePage key={saleId} saleId={saleId} buyer={buyer} />
    </>
  );
}

function App() {
  const { buyer, hasLapsed } = useStore(session);
  const { data: isReady, error } = useServer();
  // Those pages ask in their own words.
  const isForOrders = /[?&]order/.test(useStore(query));

  return (
    <>
      <header>
        <div class="row">
          <BrandLink />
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
        {hasLapsed && <SignInCallout text={t.hasLapsed} />}
        {isReady?.emailSignIn && !buyer && !hasLapsed && !isForOrders && <SignInCallout text={t.signInEarly} />}
        {/* The key leaves nothing of one sign-in for the next. */}
        {isReady ? <Page key={buyer?.token ?? ''} buyer={buyer} /> : <Waiting error={error} />}
      </main>
      {isReady && <Footer {...isReady} />}
      <SignInDialog />
    </>
  );
}

const root = document.getElementById('app') as HTMLElement;
document.documentElement.lang = language;
config.subscribe((known) => known && paint(known.brand));
watchSession();
void takeHandOff();
addEventListener('hashchange', takeHandOff);
ignoreDoubleTaps(root);
render(
  <HostContext.Provider value={PAGE}>
    <App />
  </HostContext.Provider>,
  root,
);
