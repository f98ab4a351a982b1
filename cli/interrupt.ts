/** From now on Ctrl-C and its kin abort this signal instead of ending the process, so that the caller can clean up. */
export function interruption(): AbortSignal {
  const controller = new AbortController();
  for (const name of ["SIGINT", "SIGTERM", "SIGHUP"]) process.on(name, () => controller.abort());
  return controller.signal;
}
