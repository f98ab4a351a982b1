/** Pulumi's backend and key clients take an endpoint only from their URLs. */
export function endpointQuery(env: NodeJS.ProcessEnv): string {
  return env.AWS_ENDPOINT_URL ? `&endpoint=${env.AWS_ENDPOINT_URL}` : "";
}

export function backendUrl(bucket: string, region: string, env: NodeJS.ProcessEnv): string {
  const endpoint = endpointQuery(env);
  return `s3://${bucket}?region=${region}${endpoint && `${endpoint}&s3ForcePathStyle=true`}`;
}
