import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Client } from './client.js';
import { Daemon, freePort, tempFolder } from './daemon.js';
import { runCli } from './instance.js';
import { findProgram, ROOT } from './programs.js';

/** nginx with the settings of `deploy/`, in front of one or two instances. */
export async function startProxy(instances: Client[]): Promise<{ front: Client; nginx: Daemon }> {
  const [folder, port] = [tempFolder(), await freePort()];
  chmodSync(folder, 0o755);
  await runCli(['pages', join(folder, 'pages')]);
  const config = readFileSync(join(ROOT, 'deploy/nginx.conf'), 'utf8')
    .replace(/server api-(\d):3000(.*)/g, (_, number, rest) => {
      const instance = instances[number - 1];
      return instance ? `server ${new URL(instance.url).host}${rest}` : '';
    })
    .replace('listen 8080', `listen 127.0.0.1:${port}`)
    .replaceAll('/var/www/doorbuster', join(folder, 'pages'))
    .replace('/var/cache/nginx-doorbuster', join(folder, 'cache'))
    .replace('/run/nginx.pid', join(folder, 'pid'))
    .replace(
      'http {',
      `http { ${['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'].map((name) => `${name}_temp_path ${join(folder, name)};`).join(' ')}`,
    );
  writeFileSync(join(folder, 'nginx.conf'), config);
  const front = new Client(`http://127.0.0.1:${port}`);
  const nginx = new Daemon(
    String(findProgram('nginx')),
    ['-e', 'stderr', '-c', join(folder, 'nginx.conf'), '-g', 'daemon off;'],
    () => front.get('/readyz'),
  );
  return { front, nginx: await nginx.start() };
}
