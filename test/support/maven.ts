import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import { existsSync, mkdirSync, mkdtempSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { CACHE, findProgram } from './programs.js';

const MAVEN_CACHE = join(CACHE, 'maven');
const COPY_JARS = 'org.apache.maven.plugins:maven-dependency-plugin:3.6.1:copy-dependencies';

/** A JVM that starts quickly and stays small, since it shares the machine with the tests. */
export const smallJvm = (heapMb: number) => [
  `-Xmx${heapMb}m`,
  '-XX:+UseSerialGC',
  '-XX:TieredStopAtLevel=1',
  '-XX:-UsePerfData',
  '-Djava.net.preferIPv4Stack=true',
];

export const findJava = () => findProgram('java');
export const findMaven = () => findProgram('mvn');

function pomOf(coordinates: string[]): string {
  const element = (text: string) => {
    const [group, artifact, version] = text.split(':');
    return `<groupId>${group}</groupId><artifactId>${artifact}</artifactId><version>${version}</version>`;
  };
  const dependencies = coordinates.map((text) => `<dependency>${element(text)}</dependency>`).join('');
  return `<project><modelVersion>4.0.0</modelVersion>${element('test:jars:0')}<dependencies>${dependencies}</dependencies></project>`;
}

/** The classpath of these `group:artifact:version` and all they need. Maven runs only if the cache lacks them. */
export async function mavenClasspath(coordinates: string[]): Promise<string> {
  const folder = join(MAVEN_CACHE, createHash('sha256').update(coordinates.join()).digest('hex').slice(0, 12));
  if (!existsSync(folder)) {
    console.log(`Fetching ${coordinates.join(', ')} from Maven Central into ${folder}`);
    mkdirSync(MAVEN_CACHE, { recursive: true });
    const draft = mkdtempSync(`${folder}-`);
    writeFileSync(join(draft, 'pom.xml'), pomOf(coordinates));
    const properties = [
      `maven.repo.local=${join(draft, 'repository')}`,
      'includeScope=runtime',
      'outputDirectory=jars',
    ];
    const args = ['-B', '-q', ...properties.map((property) => `-D${property}`), '-Dmdep.prependGroupId', COPY_JARS];
    try {
      await promisify(execFile)(String(findMaven()), args, { cwd: draft });
      // In one step, so that a fetch that was cut off, or another test's at the same time, is never half seen.
      renameSync(join(draft, 'jars'), folder);
    } catch (error) {
      const said = (error as { stdout?: string }).stdout ?? '';
      if (!existsSync(folder)) throw new Error(`Maven could not fetch them.\n${said}`, { cause: error });
    } finally {
      rmSync(draft, { recursive: true, force: true });
    }
  }
  return join(folder, '*');
}
