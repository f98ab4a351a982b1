# The apply function. stage.ts prepares opt/ and task/. No step runs a command, so any machine can build this.
FROM public.ecr.aws/lambda/nodejs:24

COPY --from=public.ecr.aws/aws-cli/aws-cli:2.37.12 /usr/local/aws-cli /usr/local/aws-cli
COPY opt/ /opt/
COPY task/ /var/task/

ENV PATH=/opt/pulumi:/opt/plugins:/usr/local/aws-cli/v2/current/bin:$PATH
# Lambda's user has no passwd entry, and without one Pulumi takes its lock only if both of these are set.
ENV USER=landfall
ENV HOME=/tmp
# Compiled code, which lets a warm function start its engine sooner. It holds nothing of any deployment.
ENV NODE_COMPILE_CACHE=/tmp/code-cache
# Spares each run of the engine a start of the CLI to ask for this.
ENV LANDFALL_PULUMI_VERSION=3.276.0
ENV PULUMI_SKIP_UPDATE_CHECK=true
ENV PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION=true

CMD ["index.handler"]
