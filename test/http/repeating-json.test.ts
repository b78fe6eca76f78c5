import fc from 'fast-check';
import { expect, it } from 'vitest';
import { repeatingJson } from '../../src/http/repeating-json.js';

it('writes what JSON.stringify does, whatever it wrote before', () => {
  const leaf = fc.constantFrom(0, 1, '1', '"', '张伟', null, undefined);
  const objectOf = (value: fc.Arbitrary<unknown>) =>
    fc.dictionary(fc.constantFrom('a', 'b', '0'), value, { noNullPrototype: true });
  const inner = fc.oneof(leaf, objectOf(leaf), fc.array(leaf, { maxLength: 1 }));
  const view = objectOf(fc.oneof(inner, objectOf(inner)));
  const property = fc.property(fc.array(view, { minLength: 30 }), (views) => {
    expect(views.map(repeatingJson())).toEqual(views.map((one) => JSON.stringify(one)));
  });
  fc.assert(property, { seed: 20_270_102 });
});

it('notices a change inside an object that it has written before', () => {
  const write = repeatingJson();
  const view = { flat: { a: 1 }, deep: { inner: { a: 1 } } };
  write(view);
  view.flat.a = 2;
  view.deep.inner.a = 2;
  expect(write(view)).toBe(JSON.stringify(view));
});
