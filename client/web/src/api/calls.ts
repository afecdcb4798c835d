// The server's calls, over its HTTP adapter.
import {
  create,
  type DescMessage,
  type DescMethod,
  fromBinary,
  type MessageInitShape,
  type MessageShape,
  toBinary,
} from "@bufbuild/protobuf";
import { sizeDelimitedPeek } from "@bufbuild/protobuf/wire";
import type { Revision, RevisionSelectorSchema } from "terrane/v1/common_pb";
import { tokenHeaders } from "./token";

/** The gRPC status codes that the viewer tells apart. */
export const Code = {
  invalidArgument: 3,
  notFound: 5,
  alreadyExists: 6,
  permissionDenied: 7,
  failedPrecondition: 9,
  aborted: 10,
  outOfRange: 11,
  unavailable: 14,
  dataLoss: 15,
  unauthenticated: 16,
} as const;

const FIRST_RETRY_MILLISECONDS = 250;
const LAST_RETRY_MILLISECONDS = 2000;

export class CallError extends Error {
  constructor(
    readonly code: number,
    message: string,
  ) {
    super(message);
  }
}

export const hasCode = (error: unknown, ...codes: number[]): error is CallError =>
  error instanceof CallError && codes.includes(error.code);

export const newRequestId = (): string => crypto.getRandomValues(new Uint32Array(4)).join("-");

/** "At least 0" has a replica ask its store first, so it knows of what was published through another. */
export const NEWEST = { choice: { case: "atLeast", value: {} } } as const;

export const exactly = (value: Revision): MessageInitShape<typeof RevisionSelectorSchema> => ({
  choice: { case: "exactly", value },
});

type Method<In, Out> = DescMethod & { input: In; output: Out };

/** Relative to the page, so that a proxy may serve it under any path. */
export const urlOf = (method: DescMethod): URL => new URL(`v1/${method.parent.typeName}/${method.name}`, location.href);

export async function fetchBytes(url: URL | string, options?: RequestInit): Promise<Uint8Array<ArrayBuffer>> {
  const headers = { ...options?.headers, ...tokenHeaders() };
  const unreachable = (): never => {
    throw new CallError(Code.unavailable, "The server cannot be reached.");
  };
  const response = await fetch(url, { ...options, headers }).catch(unreachable);
  if (response.ok) return new Uint8Array(await response.arrayBuffer().catch(unreachable));
  const { code, message } = await response
    .json()
    .catch(() => ({ code: Code.unavailable, message: response.statusText }));
  throw new CallError(code, message);
}

function post<In extends DescMessage>(
  method: Method<In, DescMessage>,
  request: MessageInitShape<In>,
  signal?: AbortSignal,
): Promise<Uint8Array> {
  const body = toBinary(method.input, create(method.input, request)) as Uint8Array<ArrayBuffer>;
  return fetchBytes(urlOf(method), {
    method: "POST",
    headers: { "Content-Type": "application/x-protobuf" },
    body,
    signal,
  });
}

export async function call<In extends DescMessage, Out extends DescMessage>(
  method: Method<In, Out>,
  request: MessageInitShape<In>,
): Promise<MessageShape<Out>> {
  return fromBinary<Out>(method.output, await post<In>(method, request));
}

/** For a call that makes a revision. Its request id makes it safe to try again while a server or its store is away. */
export async function change<In extends DescMessage, Out extends DescMessage>(
  method: Method<In, Out>,
  request: MessageInitShape<In> & { options: object },
): Promise<MessageShape<Out>> {
  const requestId = newRequestId();
  for (let pause = FIRST_RETRY_MILLISECONDS; ; pause *= 2) {
    try {
      return await call(method, { ...request, options: { requestId, ...request.options } });
    } catch (error) {
      if (!hasCode(error, Code.unavailable) || pause > LAST_RETRY_MILLISECONDS) throw error;
    }
    await new Promise((resolve) => setTimeout(resolve, pause));
  }
}

/** All the replies to a call that streams them. */
export async function callForAll<In extends DescMessage, Out extends DescMessage>(
  method: Method<In, Out>,
  request: MessageInitShape<In>,
  signal?: AbortSignal,
): Promise<MessageShape<Out>[]> {
  const replies: MessageShape<Out>[] = [];
  for (let bytes = await post<In>(method, request, signal); bytes.length > 0;) {
    const { size, offset } = sizeDelimitedPeek(bytes);
    replies.push(fromBinary<Out>(method.output, bytes.subarray(offset!, offset! + size!)));
    bytes = bytes.subarray(offset! + size!);
  }
  return replies;
}
