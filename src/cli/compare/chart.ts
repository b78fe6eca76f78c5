import { isClean, type Measured, type Result, type Work } from '../../lab/result.js';

const WIDTH = 860;
const TOP = 68;
const ROW = 26;
const BARS_AT = 170;
const LONGEST_BAR = 380;
const COLOURS = { engine: '#0b62c4', clean: '#8593a3', broken: '#c9372c' };

const grouped = (value: number) => value.toLocaleString('en-US');

function faultsOf({ oversold, overLimit, unsold }: Measured): string {
  return Object.entries({ oversold, 'over the limit': overLimit, unsold })
    .filter(([, count]) => count > 0)
    .map(([fault, count]) => `${grouped(count)} ${fault}`)
    .join(', ');
}

function barOf(result: Measured, y: number, fastest: number): string {
  const length = Math.max(1, Math.round((result.ordersPerSecond / fastest) * LONGEST_BAR));
  const kind = result.strategy === 'doorbuster' ? 'engine' : 'clean';
  const faults = isClean(result) ? '' : `<tspan dx="10" fill="${COLOURS.broken}">${faultsOf(result)}</tspan>`;
  return `<rect x="${BARS_AT}" y="${y - 13}" width="${length}" height="17" fill="${COLOURS[faults ? 'broken' : kind]}"/>
<text x="${BARS_AT + length + 8}" y="${y}">${grouped(result.ordersPerSecond)}${faults}</text>`;
}

/** A bar for each strategy, on a linear scale. It has its own background, so that it reads on a dark page too. */
export function drawChart(results: Result[], { stock, buyers }: Work): string {
  const fastest = Math.max(1, ...results.map((result) => ('skipped' in result ? 0 : result.ordersPerSecond)));
  const height = TOP + results.length * ROW + 8;
  const rows = results.map((result, i) => {
    const y = TOP + 13 + i * ROW;
    const label = `<text x="${BARS_AT - 10}" y="${y}" text-anchor="end">${result.strategy}</text>`;
    if (!('skipped' in result)) return `${label}\n${barOf(result, y, fastest)}`;
    return `${label}\n<text x="${BARS_AT}" y="${y}" fill="#5c6773">skipped: ${result.skipped}</text>`;
  });
  return `<svg xmlns="http://www.w3.org/2000/svg" width="${WIDTH}" height="${height}" viewBox="0 0 ${WIDTH} ${height}" role="img" font-family="system-ui, sans-serif" font-size="13" fill="#1b232c">
<title>Orders committed a second, by strategy</title>
<rect width="100%" height="100%" fill="#fff"/>
<text x="16" y="28" font-size="17" font-weight="600">Orders committed to SQL a second</text>
<text x="16" y="48" fill="#5c6773">${grouped(stock)} units, ${grouped(buyers)} buyers who each click once on each of two processes</text>
${rows.join('\n')}
</svg>
`;
}
