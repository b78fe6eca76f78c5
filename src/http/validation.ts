import type { FastifySchemaCompiler } from 'fastify';
import type { Static, TObject } from 'typebox';
import { Compile } from 'typebox/compile';
import type { TLocalizedValidationError } from 'typebox/error';
import { RequestError } from './problems.js';

function descriptionAt(schema: unknown, schemaPath: string): string | undefined {
  const steps = schemaPath.split('/').slice(1);
  const found = steps.reduce((node, step) => (node as Record<string, unknown> | undefined)?.[step], schema);
  return (found as { description?: string } | undefined)?.description;
}

function explain(schema: TObject, errors: TLocalizedValidationError[]): string {
  // An unknown field is reported twice, and first as a `boolean` error.
  const error = errors.find(({ keyword }) => keyword === 'boolean') ?? errors[0];
  if (!error) return 'The request is not valid.';
  const field = error.instancePath.slice(1).replaceAll('/', '.');
  switch (error.keyword) {
    case 'boolean':
      return `"${field}" is not a field that this request takes.`;
    case 'required':
      return `${error.params.requiredProperties.map((name) => (field ? `${field}.${name}` : name)).join(', ')} must be given.`;
    case 'enum':
      return `${field} must be one of: ${error.params.allowedValues.join(', ')}.`;
    case 'format':
    case 'pattern':
      return `${field} is not valid. ${descriptionAt(schema, error.schemaPath) ?? ''}`.trim();
    case 'type':
      return `${field} must be ${/^[aeiou]/.test(String(error.params.type)) ? 'an' : 'a'} ${error.params.type}.`;
    default:
      return `${field} ${error.message}.`;
  }
}

function readParameter(type: string | undefined, value: unknown): unknown {
  if (type === 'array') return [value].flat();
  if (type === 'integer' && /^-?\d+$/.test(String(value))) return Number(value);
  return type === 'boolean' && (value === 'true' || value === 'false') ? value === 'true' : value;
}

/** A query string has only text, so its other types are read by the schema. A body is never converted. */
function readQuery(schema: TObject, query: Record<string, unknown>): Record<string, unknown> {
  const read: Record<string, unknown> = {};
  for (const [name, property] of Object.entries(schema.properties)) {
    const { type, default: usual } = property as { type?: string; default?: unknown };
    const value = query[name] ?? usual;
    if (value !== undefined) read[name] = readParameter(type, value);
  }
  return read;
}

function refuseUnknown(schema: TObject, query: object): RequestError | undefined {
  if ((schema as { additionalProperties?: boolean }).additionalProperties !== false) return undefined;
  const known = Object.keys(schema.properties);
  const unknown = Object.keys(query).find((name) => !known.includes(name));
  if (unknown === undefined) return undefined;
  return new RequestError(
    `"${unknown}" is not a query parameter of this call. It takes ${known.join(', ') || 'none'}.`,
  );
}

/** For a route that reads its own body. The reader throws a RequestError. */
export function bodyReader<Schema extends TObject>(schema: Schema): (body: unknown) => Static<Schema> {
  const validator = Compile(schema);
  return (body) => {
    if (validator.Check(body)) return body as Static<Schema>;
    throw new RequestError(explain(schema, validator.Errors(body)));
  };
}

/** Fastify's own validator would drop unknown fields, and read `true` and "1" as the number 1. */
export const compileValidator: FastifySchemaCompiler<TObject> = ({ schema, httpPart }) => {
  const validator = Compile(schema);
  return (given: Record<string, unknown> | null) => {
    const error = httpPart === 'querystring' && refuseUnknown(schema, given ?? {});
    if (error) return { error };
    const value = httpPart === 'querystring' ? readQuery(schema, given ?? {}) : (given ?? {});
    if (validator.Check(value)) return { value };
    if (httpPart === 'params') return { error: new RequestError('There is nothing with this id.', 'not_found') };
    return { error: new RequestError(explain(schema, validator.Errors(value))) };
  };
};
