/** Why an install or uninstall cannot go on, in words that say what to do. */
export class InstallError extends Error {
  override name = "InstallError";
}
