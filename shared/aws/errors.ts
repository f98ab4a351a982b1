interface SdkError extends Error {
  code?: string;
  $metadata?: { httpStatusCode?: number };
}

const THROTTLING = /Throttl|TooManyRequests|RequestLimitExceeded|SlowDown|RequestTimeout|TimeoutError/;
const NETWORK = /^(ECONNRESET|ECONNREFUSED|EPIPE|ETIMEDOUT|EAI_AGAIN|ENOTFOUND)$/;

export function isNamed(error: unknown, ...names: string[]): boolean {
  return error instanceof Error && names.includes(error.name);
}

export function httpStatusOf(error: unknown): number | undefined {
  return error instanceof Error ? (error as SdkError).$metadata?.httpStatusCode : undefined;
}

export function isAccessDenied(error: unknown): boolean {
  return error instanceof Error && /AccessDenied|Unauthorized/.test(error.name);
}

/** Throttling, a 5xx reply or a broken connection: the same call may succeed later. */
export function isTransient(error: unknown): boolean {
  if (!(error instanceof Error)) return false;
  const status = httpStatusOf(error) ?? 0;
  return status >= 500 || status === 429 || THROTTLING.test(error.name) || NETWORK.test((error as SdkError).code ?? "");
}

/** The call's result, or undefined if it fails with one of the named "not found" errors. */
export async function unlessMissing<Result>(call: Promise<Result>, ...names: string[]): Promise<Result | undefined> {
  try {
    return await call;
  } catch (error) {
    if (isNamed(error, ...names)) return undefined;
    throw error;
  }
}
