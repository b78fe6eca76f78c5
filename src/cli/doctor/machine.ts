import { existsSync, readFileSync } from 'node:fs';
import { type Finding, judge } from './finding.js';

const OPEN_FILES = 65_536;
const BACKLOG = 4096;
const BACKLOG_FILE = '/proc/sys/net/core/somaxconn';

export function examineMachine(): Finding[] {
  const findings: Finding[] = [];
  const { userLimits } = process.report.getReport() as { userLimits?: { open_files: { soft: number | 'unlimited' } } };
  const files = userLimits?.open_files.soft;
  if (files !== undefined) {
    const advice = `Raise it to ${OPEN_FILES} (ulimit -n, or LimitNOFILE in systemd). Each buyer's connection takes one.`;
    findings.push(
      judge('Open-file limit', String(files), files === 'unlimited' || files >= OPEN_FILES, 'warn', advice),
    );
  }
  if (existsSync(BACKLOG_FILE)) {
    const backlog = readFileSync(BACKLOG_FILE, 'utf8').trim();
    const advice = `Run: sysctl -w net.core.somaxconn=${OPEN_FILES - 1}. Connections beyond it wait a second or more to be tried again.`;
    findings.push(judge('Listen backlog', backlog, Number(backlog) >= BACKLOG, 'warn', advice));
  }
  return findings;
}
