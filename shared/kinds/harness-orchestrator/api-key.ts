import { GetSecretValueCommand, SecretsManagerClient } from "@aws-sdk/client-secrets-manager";
import { attempt } from "es-toolkit";
import type { Aws } from "../../aws/clients.ts";
import { unlessMissing } from "../../aws/errors.ts";
import { LandfallError } from "../../errors.ts";

/** The console stores a secret as a JSON object, and `file://` keeps a byte order mark and the last line break. */
function keyIn(text: string): string | undefined {
  // A parser's error would quote the text, so it is dropped.
  const [, parsed] = attempt((): unknown => JSON.parse(text.trim()));
  const values =
    typeof parsed === "object" && parsed !== null
      ? Object.values(parsed)
      : [typeof parsed === "string" ? parsed : text];
  const key = values.length === 1 && typeof values[0] === "string" ? values[0].trim() : "";
  return /^[\w.+/=-]+$/.test(key) ? key : undefined;
}

/** No error of this function holds any part of the secret. */
export async function readApiKey(SecretId: string, aws: Aws): Promise<string> {
  const call = aws.client(SecretsManagerClient).send(new GetSecretValueCommand({ SecretId }));
  const secret = await unlessMissing(call, "ResourceNotFoundException");
  if (!secret) throw new LandfallError("Unresolved", `The secret ${SecretId} does not exist in the target's region.`);
  const key = keyIn(secret.SecretString ?? "");
  if (key) return key;
  throw new LandfallError(
    "Unresolved",
    `The secret ${SecretId} must hold just the API key, as text or as the only value of a JSON object.`,
  );
}
