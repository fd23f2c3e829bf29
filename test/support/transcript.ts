export interface ChatMessage {
  role: string;
  content: string | { type: string; text?: string }[] | null;
  tool_call_id?: string;
}

/** The body of a chat completion request, as it came over the wire. */
export interface ChatRequest {
  messages: ChatMessage[];
  tools?: { function: { name: string; description: string; parameters: object } }[];
}

export function textOf({ content }: ChatMessage): string {
  return typeof content === "string" ? content : (content ?? []).map((part) => part.text ?? "").join("\n");
}

export function toolNames(request: ChatRequest | undefined): string[] {
  return (request?.tools ?? []).map((tool) => tool.function.name);
}

/** Each request repeats the conversation. This lists a message once for each time it was said. */
export function distinctMessages(requests: readonly ChatRequest[]): ChatMessage[] {
  const seen = new Set<string>();
  return requests.flatMap(({ messages }) => {
    const occurrences = new Map<string, number>();
    return messages.filter((message) => {
      const identity = JSON.stringify([message.role, message.tool_call_id, textOf(message)]);
      const occurrence = (occurrences.get(identity) ?? 0) + 1;
      occurrences.set(identity, occurrence);
      const key = `${occurrence}${identity}`;
      if (seen.has(key)) return false;
      seen.add(key);
      return true;
    });
  });
}
