/** What a provider's response headers say of the user's allowance. These rules are pure. */

export interface Quota {
  name: string;
  limit?: number;
  remaining?: number;
  usedPercent?: number;
  /** A time, or a wait as the provider wrote it. */
  resets?: string;
}

/** Anthropic puts the subject before the field, OpenAI and those that copy it after, and Codex has windows of its own. */
const HEADERS = [
  /^anthropic-ratelimit-(?<name>.+)-(?<field>limit|remaining|reset|utilization)$/,
  /^(?:x-)?rate-?limit-(?<field>limit|remaining|reset)(?:-(?<name>.+))?$/,
  /^x-codex-(?<name>primary|secondary)-(?<field>used-percent|reset)(?:-at)?$/,
];

export function quotasIn(headers: Readonly<Record<string, string>>): Quota[] {
  const quotas = new Map<string, Quota>();
  for (const [header, value] of Object.entries(headers)) {
    const { name = "requests", field } =
      HEADERS.map((pattern) => pattern.exec(header.toLowerCase())?.groups).find(Boolean) ?? {};
    const number = value.trim() === "" ? Number.NaN : Number(value);
    if (!field || (field !== "reset" && !Number.isFinite(number))) continue;
    const quota = quotas.get(name) ?? { name: name.replace(/^unified-/, "").replaceAll("-", " ") };
    quotas.set(name, quota);
    if (field === "reset") quota.resets = resetOf(value, number);
    else if (field === "limit" || field === "remaining") quota[field] = number;
    else quota.usedPercent = Math.round(field === "utilization" ? 100 * number : number);
  }
  return [...quotas.values()].filter(
    ({ remaining, usedPercent }) => remaining !== undefined || usedPercent !== undefined,
  );
}

function resetOf(value: string, number: number): string {
  const time = number > 1e9 ? new Date(number > 1e12 ? number : number * 1000).toJSON() : undefined;
  return time
    ? `at ${time.replace(/\.\d+Z/, "Z")}`
    : /^\d{4}-/.test(value)
      ? `at ${value}`
      : `in ${value}${Number.isNaN(number) ? "" : " s"}`;
}

export function describeQuota({ name, limit, remaining, usedPercent, resets }: Quota): string {
  const count = (number: number): string => number.toLocaleString("en");
  const left =
    remaining === undefined
      ? `${usedPercent}% used`
      : `${count(remaining)}${limit === undefined ? "" : ` of ${count(limit)}`} left`;
  return `${name}: ${left}${resets ? `, resets ${resets}` : ""}`;
}
