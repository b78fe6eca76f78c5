export interface TransportRequest {
  method: string;
  url: string;
  headers: Record<string, string>;
  body: string | Blob | Uint8Array<ArrayBuffer> | undefined;
  /** For the whole exchange. Null for no limit. */
  timeoutMs: number | null;
  signal: AbortSignal | undefined;
}

/** As much of a `Response` as the client needs. */
export interface TransportResponse {
  status: number;
  headers: { get(name: string): string | null | undefined };
  text(): Promise<string>;
  /** Lets an export be streamed. */
  body?: ReadableStream<Uint8Array> | null;
}

/** Sends one request, once. It rejects if no answer comes. */
export type Transport = (request: TransportRequest) => Promise<TransportResponse>;

export const fetchTransport: Transport = async ({ url, timeoutMs, signal, method, headers, body }) => {
  // A redirect would turn a write into a GET.
  const init = { method, headers, body, redirect: 'manual' } as const;
  if (timeoutMs === null) return fetch(url, { ...init, signal });

  // Phones in use have neither `AbortSignal.timeout` nor `AbortSignal.any`.
  const limit = new AbortController();
  const stop = () => limit.abort();
  const timer = setTimeout(stop, timeoutMs);
  signal?.addEventListener('abort', stop);
  try {
    const response = await fetch(url, { ...init, signal: limit.signal });
    const text = await response.text();
    return { status: response.status, headers: response.headers, text: async () => text };
  } finally {
    clearTimeout(timer);
    signal?.removeEventListener('abort', stop);
  }
};
