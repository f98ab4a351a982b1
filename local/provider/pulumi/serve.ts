import { type handleUnaryCall, Metadata, Server, ServerCredentials, type StatusObject, status } from "@grpc/grpc-js";
import pluginMessages from "@pulumi/pulumi/proto/plugin_pb.js";
import providerService from "@pulumi/pulumi/proto/provider_grpc_pb.js";
import pb from "@pulumi/pulumi/proto/provider_pb.js";
import statusMessages from "@pulumi/pulumi/proto/status_pb.js";
import anyMessages from "google-protobuf/google/protobuf/any_pb.js";
import emptyMessages from "google-protobuf/google/protobuf/empty_pb.js";
import structMessages, { type Struct } from "google-protobuf/google/protobuf/struct_pb.js";
import { listenForEngine } from "./listen.ts";
import {
  type Checked,
  type Diff,
  type DiffRequest,
  PartialFailure,
  type Properties,
  type Provider,
  revealed,
  type Stored,
  type Subject,
} from "./provider.ts";

const plain = (struct: Struct | undefined): Properties => revealed(struct?.toJavaScript() ?? {}) as Properties;
const struct = (properties: Properties): Struct => structMessages.Struct.fromJavaScript(properties);

/** A URN is `urn:pulumi:<stack>::<project>::<parent types$><type>::<name>`. */
function subject(request: { getUrn(): string }): Subject {
  const [, , types = "", ...name] = request.getUrn().split("::");
  return { token: types.slice(types.lastIndexOf("$") + 1), name: name.join("::") };
}

function stored(request: { getUrn(): string; getId(): string }, outputs: Struct | undefined): Stored {
  return { ...subject(request), id: request.getId(), outputs: plain(outputs) };
}

function diffRequest(request: pb.DiffRequest | pb.UpdateRequest): DiffRequest {
  return {
    ...stored(request, request.getOlds()),
    inputs: plain(request.getNews()),
    oldInputs: plain(request.getOldInputs()),
    ignoreChanges: request.getIgnorechangesList(),
  };
}

function checkResponse({ inputs, failures }: Checked): pb.CheckResponse {
  return new pb.CheckResponse()
    .setInputs(struct(inputs))
    .setFailuresList(failures.map((each) => new pb.CheckFailure().setProperty(each.property).setReason(each.reason)));
}

const { Kind } = pb.PropertyDiff;
const KINDS = { add: Kind.ADD, delete: Kind.DELETE, update: Kind.UPDATE };
const REPLACING_KINDS = { add: Kind.ADD_REPLACE, delete: Kind.DELETE_REPLACE, update: Kind.UPDATE_REPLACE };

function diffResponse({ changes, deleteBeforeReplace = false }: Diff): pb.DiffResponse {
  const roots = (some: Diff["changes"]): string[] => [...new Set(some.map(({ path }) => path.replace(/[.[].*/s, "")))];
  const { DIFF_SOME, DIFF_NONE } = pb.DiffResponse.DiffChanges;
  const response = new pb.DiffResponse()
    .setChanges(changes.length > 0 ? DIFF_SOME : DIFF_NONE)
    .setDiffsList(roots(changes))
    .setReplacesList(roots(changes.filter(({ replace }) => replace)))
    .setDeletebeforereplace(deleteBeforeReplace)
    .setHasdetaileddiff(true);
  for (const { path, kind, replace } of changes) {
    response.getDetaileddiffMap().set(path, new pb.PropertyDiff().setKind((replace ? REPLACING_KINDS : KINDS)[kind]));
  }
  return response;
}

function errorStatus(error: unknown): Partial<StatusObject> {
  const details = error instanceof Error ? error.message : String(error);
  const metadata = new Metadata();
  if (error instanceof PartialFailure) {
    const partial = new pb.ErrorResourceInitFailed()
      .setId(error.resource.id)
      .setProperties(struct(error.resource.outputs))
      .setReasonsList([details]);
    const packed = new anyMessages.Any();
    packed.pack(partial.serializeBinary(), "pulumirpc.ErrorResourceInitFailed");
    const rich = new statusMessages.Status().setCode(status.UNKNOWN).setMessage(details).setDetailsList([packed]);
    metadata.set("grpc-status-details-bin", Buffer.from(rich.serializeBinary()));
  }
  return { code: status.UNKNOWN, details, metadata };
}

function unary<In, Out>(handle: (request: In) => Promise<Out>): handleUnaryCall<In, Out> {
  return (call, respond) => {
    handle(call.request).then(
      (response) => respond(null, response),
      (error: unknown) => respond(errorStatus(error)),
    );
  };
}

function handlers(provider: Provider): Partial<providerService.IResourceProviderServer> {
  return {
    getPluginInfo: unary(async () => new pluginMessages.PluginInfo().setVersion(provider.version)),
    checkConfig: unary(async (request) => {
      const inputs = plain(request.getNews());
      return checkResponse((await provider.checkConfig?.(inputs)) ?? { inputs, failures: [] });
    }),
    diffConfig: unary(async (request) => {
      const diff = await provider.diffConfig?.(plain(request.getOldInputs()), plain(request.getNews()));
      // An empty response leaves the comparison to the engine.
      return diff ? diffResponse(diff) : new pb.DiffResponse();
    }),
    configure: unary(async (request) => {
      await provider.configure(plain(request.getArgs()));
      return new pb.ConfigureResponse().setSupportspreview(true);
    }),
    check: unary(async (request) =>
      checkResponse(
        await provider.check({
          ...subject(request),
          inputs: plain(request.getNews()),
          oldInputs: plain(request.getOlds()),
          seed: request.getRandomseed_asU8(),
        }),
      ),
    ),
    diff: unary(async (request) => diffResponse(await provider.diff(diffRequest(request)))),
    create: unary(async (request) => {
      const { id, outputs } = await provider.create({
        ...subject(request),
        inputs: plain(request.getProperties()),
        preview: request.getPreview(),
        timeout: request.getTimeout(),
      });
      return new pb.CreateResponse().setId(id).setProperties(struct(outputs));
    }),
    read: unary(async (request) => {
      const inputs = plain(request.getInputs());
      const found = await provider.read({ ...stored(request, request.getProperties()), inputs });
      const response = new pb.ReadResponse();
      return found
        ? response.setId(found.id).setProperties(struct(found.outputs)).setInputs(struct(found.inputs))
        : response;
    }),
    update: unary(async (request) => {
      const options = { preview: request.getPreview(), timeout: request.getTimeout() };
      return new pb.UpdateResponse().setProperties(
        struct(await provider.update({ ...diffRequest(request), ...options })),
      );
    }),
    delete: unary(async (request) => {
      await provider.delete({ ...stored(request, request.getProperties()), timeout: request.getTimeout() });
      return new emptyMessages.Empty();
    }),
    invoke: unary(async (request) => {
      if (!provider.invoke) throw new Error(`This provider has no function ${request.getTok()}.`);
      return new pb.InvokeResponse().setReturn(
        struct(await provider.invoke(request.getTok(), plain(request.getArgs()))),
      );
    }),
    // As in Pulumi's Terraform bridge, operations that have begun run to their end.
    cancel: unary(async () => new emptyMessages.Empty()),
  };
}

/** Makes this process a Pulumi plugin. */
export async function serveProvider(provider: Provider): Promise<void> {
  const server = new Server({ "grpc.max_receive_message_length": -1, "grpc.enable_channelz": 0 });
  server.addService(
    providerService.ResourceProviderService,
    handlers(provider) as providerService.IResourceProviderServer,
  );
  await listenForEngine(server.createConnectionInjector(ServerCredentials.createInsecure()).injectConnection);
}
