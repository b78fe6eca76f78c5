import { connect } from 'node:net';
import { text } from 'node:stream/consumers';
import { expect, it } from 'vitest';
import { tokenOf } from '../support/client.js';
import { useShop } from '../support/in-process.js';

const shop = useShop();

it('answers purchases that come back to back on one connection, whole and in order', async () => {
  const saleId = await shop().createSale({ stock: 2, title: '跑鞋' });
  const purchase = (token: string, connection = 'keep-alive') =>
    `POST /v1/sales/${saleId}/orders HTTP/1.1\r\nHost: shop\r\nAuthorization: Bearer ${token}\r\n` +
    `Prefer: wait=20\r\nConnection: ${connection}\r\n\r\n`;
  const socket = connect(Number(new URL(shop().url).port), '127.0.0.1');
  socket.write(
    purchase(tokenOf('ada')) + purchase('wrong') + purchase(tokenOf('bo')) + purchase(tokenOf('cy'), 'close'),
  );

  const bodies = (await text(socket))
    .split(/HTTP\/1\.1 .*?\r\n\r\n/s)
    .slice(1)
    .map((body) => JSON.parse(body));
  expect(bodies.map(({ code, buyerId }) => code ?? buyerId)).toEqual(['ada', 'unauthorized', 'bo', 'sold_out']);
});
