// Loaded before an instance, to set its clock off by the milliseconds in the file that CLOCK_FILE names.
import { readFileSync } from 'node:fs';

const offsetMs = Number(readFileSync(process.env.CLOCK_FILE, 'utf8'));

if (offsetMs !== 0) {
  const RealDate = Date;
  const now = () => RealDate.now() + offsetMs;
  globalThis.Date = new Proxy(RealDate, {
    construct: (target, args, kind) => Reflect.construct(target, args.length > 0 ? args : [now()], kind),
    get: (target, name) => (name === 'now' ? now : target[name]),
  });
  Object.defineProperty(performance, 'timeOrigin', { value: performance.timeOrigin + offsetMs });
}
