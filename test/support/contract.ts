import { Compile, type Validator } from 'typebox/compile';
import { openApiDocument } from '../../src/contract/openapi.js';
import type { Json, Reply } from './client.js';

/** As it is published, but closed: a field that the contract does not name is a fault too. */
const { paths, components } = JSON.parse(JSON.stringify(openApiDocument('')), (_name, node) =>
  node?.type === 'object' && node.properties ? { ...node, additionalProperties: false } : node,
);

const OPERATIONS = Object.entries<Json>(paths).flatMap(([path, methods]) =>
  Object.entries<Json>(methods).map(([method, operation]) => ({
    pattern: new RegExp(`^${method.toUpperCase()} ${path.replace(/{\w+}/g, '[^/?]+')}(\\?|$)`),
    ...operation,
  })),
);

const validators = new Map<string, Validator>();

/** What is wrong with the value, by the named schema. */
export function faultsIn(value: unknown, $ref: string): string[] {
  const validator = validators.get($ref) ?? Compile({ components, $ref });
  validators.set($ref, validator);
  if (validator.Check(value)) return [];
  return validator.Errors(value).map(({ instancePath, message }) => `${instancePath} ${message}`);
}

/** Throws unless the reply is one that the OpenAPI document describes. */
export function checkReply(method: string, path: string, { status, headers, body }: Reply): void {
  const operation = OPERATIONS.find(({ pattern }) => pattern.test(`${method} ${path}`));
  // A provider is answered in its own format, and a proxy gives errors of its own.
  const isOurs = status < 300 || String(headers['content-type']).includes('problem+json');
  if (!operation || operation.operationId === 'notifyOfPayment' || !isOurs) return;
  const response = operation.responses[status < 300 ? status : 'default'];
  const $ref = Object.values<Json>(response?.content ?? {})[0]?.schema.$ref;
  const faults = response ? ($ref && faultsIn(body, $ref)) || [] : ['the status is not described'];
  if (faults.length > 0) {
    throw new Error(`The ${status} of ${operation.operationId} breaks the contract: ${faults.join('; ')}`);
  }
}
