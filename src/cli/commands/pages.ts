import { cpSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Command } from 'commander';
import escapeHtml from 'escape-html';
import { pagesFolder } from '../../http/pages.js';
import { causeOf, Failure } from '../../server/failure.js';
import { webUrl } from '../../server/urls.js';

const API_TAG = '<meta name="doorbuster-api" content="';

function writePages(folder: string, { apiUrl }: { apiUrl?: string }): void {
  const index = join(folder, 'index.html');
  let html = readFileSync(join(pagesFolder('shop'), 'index.html'), 'utf8');
  if (apiUrl) {
    const { origin, pathname } = new URL(apiUrl);
    html = html
      .replace(`${API_TAG}.`, () => API_TAG + escapeHtml(origin + pathname.replace(/\/+$/, '')))
      .replace("connect-src 'self'", () => `connect-src ${escapeHtml(origin)}`);
  }
  if (existsSync(index) && !readFileSync(index, 'utf8').includes(API_TAG)) {
    throw new Failure(`${index} is another site's page. Choose a folder of its own.`);
  }
  try {
    // Earlier assets stay, and the page comes last: a buyer may load either page while this runs.
    cpSync(join(pagesFolder('shop'), 'assets'), join(folder, 'assets'), { recursive: true });
    writeFileSync(index, html);
  } catch (error) {
    throw new Failure(`Cannot write to ${folder}: ${causeOf(error)}.`);
  }
  const next = apiUrl
    ? "Start the server with --cors-origin set to the page's origin."
    : 'Route v1/ beside it to Doorbuster.';
  console.log(`Wrote the buyer's page to ${folder}. ${next}`);
}

export function addPagesCommand(program: Command): void {
  program
    .command('pages <dir>')
    .description("write the buyer's page as static files, for nginx or a CDN")
    .option('--api-url <url>', 'where Doorbuster is, if not at the address of the page', webUrl('--api-url'))
    .action(writePages);
}
