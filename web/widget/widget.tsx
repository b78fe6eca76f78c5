import { useEffect, useMemo, useRef, useState } from 'preact/hooks';
import { allOf, DoorbusterError, type Sale } from '../../src/client/index.js';
import { usePolled } from '../common/poll.js';
import { inTab } from '../common/storage.js';
import { api, useServer } from '../shop/api.js';
import { SignInCallout, Waiting } from '../shop/callouts.js';
import { type Host, HostContext } from '../shop/host.js';
import { SalePage } from '../shop/sale-page.js';
import { t } from '../shop/words.js';
import { useSession } from './use-session.js';
import { FIXED, tell } from './widget-host.js';

interface Props {
  element: HTMLElement;
  saleId: string | null;
  groupId: string | null;
  token: string | null;
}

/** The sale with which a group starts: the buyer's last choice, or else one that can be bought. */
async function firstOf(groupId: string, chosen: string | null): Promise<string> {
  const sales = await allOf(api.listSales, { groupId });
  const likings: ((sale: Sale) => boolean)[] = [
    ({ id }) => id === chosen,
    ({ state }) => state === 'open',
    ({ state }) => state !== 'ended',
    () => true,
  ];
  const first = likings.map((likes) => sales.find(likes)).find(Boolean);
  if (!first) throw new DoorbusterError('not_found', 'This group has no public sale.');
  return first.id;
}

/** The size that the buyer chose last may have been withdrawn since. */
async function unlessGone(saleId: string, otherId: string): Promise<string> {
  const error = await api.getSale({ saleId }).then(
    () => undefined,
    (error: DoorbusterError) => error,
  );
  return error?.code === 'not_found' ? otherId : saleId;
}

function Ready({ element, saleId, groupId, token, subjectClaim }: Props & { subjectClaim: string }) {
  const { buyer, hasLapsed = false } = useSession(token, subjectClaim);
  // Kept for the tab, so that a buyer who comes back from paying finds their size.
  const choiceName = `choice.${saleId ?? groupId}`;
  const last = inTab.get(choiceName);
  const [chosen, choose] = useState(last && last !== saleId ? null : saleId);
  const first = () => (saleId ? unlessGone(last ?? saleId, saleId) : firstOf(groupId ?? '', last));
  const { error } = usePolled(async () => chosen || choose(await first()), [], chosen ? null : 5000);
  const [isUnheard, setUnheard] = useState(false);
  const lapsed = useRef(hasLapsed);
  lapsed.current = hasLapsed;
  useEffect(() => {
    if (hasLapsed) tell(element, 'expired');
  }, [hasLapsed]);
  useEffect(() => {
    if (chosen) inTab.set(choiceName, chosen);
  }, [chosen]);

  const host = useMemo(
    (): Host => ({
      ...FIXED,
      SaleLink({ saleId: id, orderId: _, ...rest }) {
        function follow(event: MouseEvent) {
          event.preventDefault();
          choose(id);
        }
        return <a href={location.href} onClick={follow} {...rest} />;
      },
      askToSignIn() {
        const loginUrl = element.getAttribute('login-url');
        if (!tell(element, 'sign-in')) return;
        if (loginUrl) location.assign(loginUrl);
        else setUnheard(true);
      },
      hasLapsed: () => lapsed.current,
    }),
    [],
  );

  return (
    <HostContext.Provider value={host}>
      {hasLapsed && <SignInCallout text={t.hasLapsed} />}
      {chosen ? (
        <SalePage key={`${chosen} ${buyer?.token}`} saleId={chosen} buyer={buyer} />
      ) : (
        <Waiting error={error} />
      )}
      <p role="status" class="callout">
        {isUnheard && !buyer && t.signInAtShop}
      </p>
    </HostContext.Provider>
  );
}

export function Widget(props: Props) {
  const { data, error } = useServer();
  return data ? <Ready {...props} subjectClaim={data.subjectClaim} /> : <Waiting error={error} />;
}
