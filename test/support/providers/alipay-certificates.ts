import { execFileSync } from 'node:child_process';
import { createHash, generateKeyPairSync, type KeyObject } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { tempFolder } from '../daemon.js';
import { newKeys, pem } from './stand-in.js';

function issue(key: KeyObject, name: string, serial: number) {
  const file = join(tempFolder(), 'key.pem');
  writeFileSync(file, pem(key));
  const subject = ['-subj', `/C=CN/O=Tests/CN=${name}`, '-set_serial', String(serial)];
  return {
    text: execFileSync('openssl', ['req', '-x509', '-key', file, ...subject], { encoding: 'utf8' }),
    // Alipay names a certificate by the MD5 of its issuer and its serial number.
    sn: createHash('md5').update(`CN=${name},O=Tests,C=CN${serial}`).digest('hex'),
  };
}

/** Alipay's root file holds several certificates, of which only those signed with RSA are named. */
export function issueCertificates(merchantKey: KeyObject, alipayKey: KeyObject) {
  const app = issue(merchantKey, 'App', 1001);
  const curve = issue(generateKeyPairSync('ec', { namedCurve: 'P-256' }).privateKey, 'Curve', 1002);
  const roots = [issue(newKeys().privateKey, 'Root 1', 1003), issue(newKeys().privateKey, 'Root 2', 1004)];
  return {
    app: app.text,
    alipay: issue(alipayKey, 'Alipay', 1005).text + roots[0]?.text,
    root: [curve, ...roots].map(({ text }) => text).join('\n'),
    serials: { app: app.sn, root: roots.map(({ sn }) => sn).join('_') },
  };
}
